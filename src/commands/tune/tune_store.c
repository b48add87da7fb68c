/* The folder of --results. */
#include "commands/tune/tune_store.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>

#define HEADING_FILE "search.json"
#define BUGS_FILE "bugs.json"
enum { STORE_FORMAT = 1 };

/* A search without --results has no folder, and stores nothing. */
static ww_status put_document(const tune_store *store, const char *name, json_t *contents)
{
    if (!store->folder[0])
        return WW_OK;
    json_t *document = json_pack("{s:i}", "format", STORE_FORMAT);
    json_object_update_missing(document, contents);
    char *dumped = json_dumps(document, JSON_INDENT(1));
    json_decref(document);
    if (!dumped)
        return FAIL_MEMORY();
    char path[PATH_MAX];
    FORMAT(path, "%s/%s", store->folder, name);
    byte_span parts[] = {string_span(dumped), string_span("\n")};
    ww_status status = file_write(path, parts, COUNT_OF(parts));
    free(dumped);
    return status;
}

/* NULL for a file that is damaged, or in a later format. */
static json_t *read_document(const char *folder, const char *name)
{
    char path[PATH_MAX];
    json_t *document = FORMAT(path, "%s/%s", folder, name) ? json_load_file(path, 0, NULL) : NULL;
    if (result_figure_at(document, "format") == STORE_FORMAT) {
        json_object_del(document, "format");
        return document;
    }
    json_decref(document);
    return NULL;
}

/* A character for each combination, with the first name varying fastest. */
static json_t *describe_allowed(const space *choices)
{
    text marks = {0};
    for (size_t i = 0; i < choices->size; i++)
        text_add(&marks, choices->is_allowed[i] ? "1" : "0");
    json_t *described = result_string(text_string(&marks));
    text_free(&marks);
    return described;
}

ww_status tune_store_open(const char *directory, const cache_key *key,
                          const command_context *context, const space *choices, tune_store *store)
{
    char path[PATH_MAX];
    FORMAT(store->folder, "%s/%016" PRIx64, directory, key->words[0]);
    if (!FORMAT(path, "%s/" HEADING_FILE, store->folder) || !file_make_parents(path))
        return FAIL(WW_ERROR_FILE, "cannot create %s: %s", store->folder, strerror(errno));
    json_t *stored = json_copy(context->result);
    json_object_del(stored, RESULT_PAGE_KEY);
    if (choices->allowed_count < choices->size)
        result_set(stored, "allowed", describe_allowed(choices));
    ww_status status = findings_describe(&context->findings, stored);
    if (status == WW_OK)
        status = put_document(store, HEADING_FILE, stored);
    json_decref(stored);
    return status;
}

static void trial_file_name(const json_t *config, char name[32])
{
    char *dumped = json_dumps(config, JSON_COMPACT | JSON_SORT_KEYS);
    cache_key key = {0};
    cache_key_add_string(&key, dumped ? dumped : "");
    free(dumped);
    string_format(name, 32, "%016" PRIx64 ".json", key.words[0]);
}

ww_status tune_store_put(const tune_store *store, const tune_record *record)
{
    char name[32];
    trial_file_name(json_object_get(record->shown, "config"), name);
    return put_document(store, name, tune_record_describe(record));
}

ww_status tune_store_put_bugs(const tune_store *store, const finding_list *bugs)
{
    json_t *document = json_object();
    ww_status status = findings_describe(bugs, document);
    if (status == WW_OK)
        status = put_document(store, BUGS_FILE, document);
    json_decref(document);
    return status;
}

bool tune_store_get(const tune_store *store, const json_t *config, tune_record *record)
{
    char name[32];
    trial_file_name(config, name);
    json_t *document = store->folder[0] ? read_document(store->folder, name) : NULL;
    bool is_found =
        json_equal(result_at(document, "config"), config) && tune_record_read(document, record);
    json_decref(document);
    return is_found;
}

static ww_status list_folder(const char *folder, string_list *names)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return FAIL(WW_ERROR_FILE, "cannot read %s: %s", folder, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            string_list_add(names, "%s", entry->d_name);
    closedir(listing);
    return string_list_status(names);
}

static ww_status find_latest(const char *directory, char latest[PATH_MAX], finding_list *findings)
{
    string_list names = {0};
    ww_status status = list_folder(directory, &names);
    size_t count = 0;
    double latest_s = -INFINITY;
    for (size_t i = 0; i < names.count; i++) {
        char path[PATH_MAX];
        struct stat facts;
        if (!FORMAT(path, "%s/%s/" HEADING_FILE, directory, names.items[i]) ||
            stat(path, &facts) != 0)
            continue;
        double written_s = (double)facts.st_mtim.tv_sec + (double)facts.st_mtim.tv_nsec / 1e9;
        count++;
        if (written_s > latest_s)
            file_folder(path, latest);
        latest_s = fmax(latest_s, written_s);
    }
    string_list_free(&names);
    if (count > 1)
        findings_note(
            findings,
            "%s holds %zu searches, of other sources, jobs or devices; this is the latest",
            directory, count);
    if (status == WW_OK && count == 0)
        return FAIL(WW_ERROR_FILE, "%s holds no results of `tune`", directory);
    return status;
}

static bool is_within(const json_t *heading, const json_t *config)
{
    json_t *names = result_at(heading, "space");
    size_t combination = 0;
    size_t stride = 1;
    const char *name;
    json_t *values;
    json_object_foreach(names, name, values)
    {
        size_t place = 0;
        while (place < json_array_size(values) &&
               !json_equal(json_array_get(values, place), json_object_get(config, name)))
            place++;
        if (place == json_array_size(values))
            return false;
        combination += place * stride;
        stride *= json_array_size(values);
    }
    const json_t *allowed = result_at(heading, "allowed");
    if (combination < json_string_length(allowed) && json_string_value(allowed)[combination] == '0')
        return false;
    return json_object_size(names) == json_object_size(config);
}

/* *has_bug is set if the trial has one, be it in the latest search or not. */
static ww_status merge_trial(const char *folder, const char *name, const json_t *heading,
                             finding_list *findings, tune_records *records, bool *has_bug)
{
    json_t *document = read_document(folder, name);
    tune_record record;
    bool is_trial = tune_record_read(document, &record);
    json_decref(document);
    if (!is_trial) {
        findings_note(findings, "%s/%s is not a trial, and was left out", folder, name);
        return WW_OK;
    }
    *has_bug |= record.bug.size > 0;
    if (is_within(heading, result_at(record.shown, "config")))
        return tune_records_add(records, &record);
    findings_note(findings, "trials outside the latest search's values were left out");
    tune_record_free(&record);
    return WW_OK;
}

/* Only finalists were checked. */
static bool are_leaders_clean(const tune_records *sorted)
{
    FOR_EACH (const tune_record, each, *sorted) {
        if ((each->is_finalist && each->bug.size > 0) || tune_record_was_struck_out(each))
            return false;
    }
    return sorted->count > 0 && sorted->items[0].is_finalist;
}

static ww_status read_needed_document(const char *folder, const char *name, json_t **document)
{
    *document = read_document(folder, name);
    return *document
               ? WW_OK
               : FAIL(WW_ERROR_FILE, "%s/%s is damaged, or from a later warpwatch", folder, name);
}

static ww_status merge_files(const char *folder, const string_list *names, const json_t *heading,
                             finding_list *findings, tune_records *records)
{
    bool are_bugs_placed = false;
    for (size_t i = 0; i < names->count; i++)
        if (!string_equal(names->items[i], HEADING_FILE) &&
            !string_equal(names->items[i], BUGS_FILE))
            WW_TRY(
                merge_trial(folder, names->items[i], heading, findings, records, &are_bugs_placed));
    tune_records_sort(records);
    double configurations = result_figure_at(heading, "configurations");
    if ((double)records->count < configurations)
        findings_note(findings,
                      "only %zu of %.0f configurations are stored: a share is missing, or ran out "
                      "of its --budget",
                      records->count, configurations);
    /* If no trial says that it has the baseline's bug, any may have it. */
    if (!string_list_has(names, BUGS_FILE) || (are_bugs_placed && are_leaders_clean(records)))
        return WW_OK;
    json_t *bugs;
    WW_TRY(read_needed_document(folder, BUGS_FILE, &bugs));
    findings_read(findings, bugs);
    json_decref(bugs);
    return WW_OK;
}

ww_status tune_store_merge(const char *directory, command_context *context, tune_records *records)
{
    char folder[PATH_MAX];
    json_t *heading;
    WW_TRY(find_latest(directory, folder, &context->findings));
    WW_TRY(read_needed_document(folder, HEADING_FILE, &heading));
    /* The result keeps the string that the records borrow. */
    json_object_update_missing(context->result, heading);
    json_object_del(context->result, "allowed");
    records->file = result_string_at(heading, "file");
    text_add(&records->command, result_string_at(heading, "command"));
    records->has_arbitrary_baseline =
        string_equal(result_string_at(heading, "against"), "baseline") &&
        json_object_size(result_at(heading, "baseline")) > 0;

    string_list names = {0};
    ww_status status = list_folder(folder, &names);
    if (status == WW_OK)
        status = merge_files(folder, &names, heading, &context->findings, records);
    string_list_free(&names);
    json_decref(heading);
    return status;
}
