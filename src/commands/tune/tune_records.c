/* What became of each configuration that was tried, and which of them is the best. */
#include "commands/tune/tune_records.h"

#include "commands/parts.h"

#include <math.h>

static const char *const status_names[] = {
    [TRIAL_OK] = "ok",           [TRIAL_MISMATCH] = "mismatch", [TRIAL_UNCHECKED] = "unchecked",
    [TRIAL_COMPILE] = "compile", [TRIAL_LAUNCH] = "launch",     [TRIAL_FAULT] = "fault",
    [TRIAL_TIMEOUT] = "timeout"};

void tune_record_set_time(tune_record *record, const ww_timing *timing)
{
    static const char *const keys[] = {"median_ns",  "low_ns", "high_ns",
                                       "samples_ns", "clock",  "cache"};
    record->median_ns = timing->samples_ns.count ? timing->facts.time_ns.median : NAN;
    json_t *time = describe_timing(timing);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        json_object_set(record->shown, keys[i], json_object_get(time, keys[i]));
    json_decref(time);
}

json_t *tune_record_describe(const tune_record *record)
{
    json_t *shown = record->shown;
    result_set(shown, "status", json_string(status_names[record->status]));
    result_set(shown, "message", result_string(record->message.size ? record->message.data : NULL));
    if (record->bug.size > 0)
        result_set(shown, "bug", result_string(record->bug.data));
    if (record->warning.size > 0)
        result_set(shown, "warning", result_string(record->warning.data));
    json_object_del(shown, "finalist");
    if (record->is_finalist)
        result_set(shown, "finalist", json_true());
    return shown;
}

bool tune_record_read(json_t *document, tune_record *record)
{
    size_t status = 0;
    while (status < COUNT_OF(status_names) &&
           !string_equal(status_names[status], result_string_at(document, "status")))
        status++;
    if (status == COUNT_OF(status_names) || !json_is_object(result_at(document, "config")))
        return false;
    *record = (tune_record){.status = (trial_status)status,
                            .is_finalist = result_at(document, "finalist") != NULL,
                            .started_s = result_figure_at(document, "started_s"),
                            .median_ns = result_figure_at(document, "median_ns"),
                            .shown = json_incref(document)};
    text_add(&record->message, result_string_at(document, "message"));
    text_add(&record->bug, result_string_at(document, "bug"));
    text_add(&record->warning, result_string_at(document, "warning"));
    return true;
}

void tune_record_free(tune_record *record)
{
    text_free(&record->message);
    text_free(&record->bug);
    text_free(&record->warning);
    json_decref(record->shown);
    findings_free(&record->checked);
}

ww_status tune_records_add(tune_records *records, tune_record *added)
{
    ww_status status = LIST_PUSH(records, *added);
    if (status != WW_OK)
        tune_record_free(added);
    return status;
}

static int compare_records(const void *first_record, const void *second_record)
{
    const tune_record *first = first_record;
    const tune_record *second = second_record;
    bool works = first->status == TRIAL_OK;
    if (works != (second->status == TRIAL_OK))
        return works ? -1 : 1;
    double lead =
        works ? first->median_ns - second->median_ns : first->started_s - second->started_s;
    return (lead > 0) - (lead < 0);
}

void tune_records_sort(tune_records *records)
{
    if (records->count > 1)
        qsort(records->items, records->count, sizeof *records->items, compare_records);
}

static const tune_record *find_status(const tune_records *records, trial_status status)
{
    for (size_t i = 0; i < records->count; i++)
        if (records->items[i].status == status)
            return &records->items[i];
    return NULL;
}

static json_t *describe_best(const tune_record *best, const text *run_command)
{
    json_t *config = json_object_get(best->shown, "config");
    text command = {0};
    /* The words for main() stay last. */
    const char *given = text_string(run_command);
    const char *program_words = strstr(given, " -- ");
    text_append(&command, given, program_words ? (size_t)(program_words - given) : strlen(given));
    const char *name;
    json_t *value;
    json_object_foreach(config, name, value)
    {
        text word = {0};
        text_printf(&word, "%s=", name);
        result_write_value(value, &word);
        text_add(&command, " --set");
        text_add_shell_word(&command, text_string(&word));
        text_free(&word);
    }
    text_add(&command, program_words ? program_words : "");
    json_t *described =
        json_pack("{s:O, s:o, s:o}", "config", config, "median_ns", result_figure(best->median_ns),
                  "command", result_string(run_command->size ? command.data : NULL));
    text_free(&command);
    return described;
}

void tune_records_report(const tune_records *records, command_context *context)
{
    json_t *trials = json_array();
    for (size_t i = 0; i < records->count; i++)
        json_array_append(trials, tune_record_describe(&records->items[i]));
    result_set(context->result, "trials", trials);
    result_set(context->result, "best", json_null());
    if (records->count == 0 || records->is_share)
        return;

    finding_list *findings = &context->findings;
    finding failure = finding_at("no-configuration", SEVERITY_ERROR, records->file, 0);
    const tune_record *first = &records->items[0];
    const tune_record *unchecked = find_status(records, TRIAL_UNCHECKED);
    if (records->has_arbitrary_baseline && find_status(records, TRIAL_MISMATCH)) {
        findings_add(findings, failure,
                     "the configurations give different outputs, and nothing says which is "
                     "right: give --reference or --expect, or a default for each tried name");
    } else if (first->status == TRIAL_OK) {
        result_set(context->result, "best", describe_best(first, &records->command));
        if (first->warning.size > 0)
            findings_note(findings, "the best configuration has a warning: %s",
                          first->warning.data);
    } else if (unchecked) {
        findings_add(findings, failure, "no configuration was shown to be right: %s",
                     text_string(&unchecked->message));
    } else {
        findings_add(findings, failure, "none of the %zu configurations worked", records->count);
    }
}

void tune_records_free(tune_records *records)
{
    for (size_t i = 0; i < records->count; i++)
        tune_record_free(&records->items[i]);
    free(records->items);
    text_free(&records->command);
}
