/* What the first launch left: arrays to show or save, printed text, and stray writes. */
#include "commands/run/outputs.h"

#include "data/npy.h"
#include "job/structs.h"
#include "load/length_advice.h"
#include "verify/expectations.h"

#include <inttypes.h>

enum { MOST_PRINTED_VALUES = 65536 };

ww_status outputs_check_requests(const loaded_job *asked)
{
    size_t buffer;
    for (const setting *each = asked->options.printed; each; each = each->next)
        WW_TRY(setting_find_buffer(each, &asked->work, &buffer));
    for (const setting *each = asked->options.saved; each; each = each->next) {
        WW_TRY(setting_find_buffer(each, &asked->work, &buffer));
        if (!string_ends(each->value, ".npy"))
            return setting_blame(each, FAIL(WW_ERROR_ARGUMENT, "the file's name must end in .npy"));
    }
    return WW_OK;
}

ww_status outputs_save(command_context *context, const loaded_job *asked, const trial *finished)
{
    for (const setting *each = asked->options.saved; each; each = each->next) {
        context->is_complete = true;
        size_t buffer;
        WW_TRY(setting_find_buffer(each, &asked->work, &buffer));
        const job_buffer *saved = &asked->work.layout.buffers[buffer];
        array_view array = trial_output(finished, buffer);
        WW_TRY(saved->field_count > 0 ? structs_save(each->assigned, saved, array.data)
                                      : npy_write(each->assigned, array, &saved->shape));
    }
    return WW_OK;
}

static json_t *describe_array(const char *name, array_view array)
{
    json_t *values = json_array();
    for (size_t i = 0; i < smaller(array.count, MOST_PRINTED_VALUES); i++)
        json_array_append_new(values,
                              result_datum(array.type, element_get(array.type, array.data, i)));
    return json_pack("{s:o, s:s, s:I, s:o}", "name", result_string(name), "type",
                     element_info(array.type)->name, "count", (json_int_t)array.count, "values",
                     values);
}

/* Structs are printed field by field. */
static json_t *describe_printed(const loaded_job *asked, const trial *finished)
{
    json_t *printed = json_array();
    for (const setting *each = asked->options.printed; each; each = each->next) {
        size_t buffer;
        if (setting_find_buffer(each, &asked->work, &buffer) != WW_OK)
            continue;
        const job_buffer *whole = &asked->work.layout.buffers[buffer];
        if (whole->field_count == 0)
            json_array_append_new(printed,
                                  describe_array(each->value, trial_output(finished, buffer)));
        for (size_t i = 1; i <= whole->field_count; i++)
            json_array_append_new(
                printed, describe_array(whole[i].name, trial_output(finished, buffer + i)));
    }
    return printed;
}

static json_t *describe_written(trial *finished)
{
    json_t *written = json_array();
    for (size_t i = 0; i < finished->work->layout.buffer_count; i++) {
        const job_buffer *buffer = &finished->work->layout.buffers[i];
        if (!finished->facts.buffers[i].was_changed || buffer->field_count > 0)
            continue;
        json_array_append_new(written,
                              json_pack("{s:o, s:I, s:I}", "name", result_string(buffer->name),
                                        "changed", (json_int_t)trial_count_changes(finished, i),
                                        "count", (json_int_t)buffer->count));
    }
    return written;
}

static bool is_reported(const finding_list *findings, const char *array)
{
    for (size_t i = 0; i < findings->count; i++)
        if (findings->items[i].array && string_equal(findings->items[i].array, array))
            return true;
    return false;
}

static void report_strays(const trial *finished, finding_list *findings)
{
    const job *work = finished->work;
    const kernel_signature *signature = &work->images[0]->signature;
    for (size_t i = 0; i < work->layout.buffer_count; i++) {
        const buffer_facts *facts = &finished->facts.buffers[i];
        const job_buffer *buffer = &work->layout.buffers[i];
        if (facts->stray_count == 0 || is_reported(findings, buffer->name))
            continue;
        text where = {0};
        text_printf(&where, "%s[%" PRId64 "]", buffer->name, facts->first_stray);
        if (facts->stray_count > 1)
            text_printf(&where, " to %s[%" PRId64 "]", buffer->name, facts->last_stray);
        finding found = finding_at("out-of-bounds", SEVERITY_ERROR, signature->file,
                                   work->layout.launch_count > 1 ? 0 : signature->line);
        found.array = buffer->name;
        found.has_index = true;
        found.index = facts->first_stray;
        findings_add(findings, found,
                     "%s wrote out of bounds, at %s, and `%s` has %zu elements\nguard the "
                     "index, as with if (i < n), or give a longer array with %s=FILL@COUNT",
                     work->layout.launch_count > 1 ? "a launch" : signature->name,
                     text_string(&where), buffer->name,
                     buffer_bytes(buffer) / buffer_item_bytes(buffer), buffer->name);
        text_free(&where);
    }
}

void outputs_describe(command_context *context, const loaded_job *asked, trial *finished)
{
    json_t *result = context->result;
    result_set(result, "written", describe_written(finished));
    result_set(result, "printed", describe_printed(asked, finished));
    result_set(result, "kernel_output", result_string(text_string(&finished->printed)));
    if (finished->printed.size > PRINTED_LIMIT_BYTES - BUFSIZ)
        findings_note(&context->findings, "the kernel's output was cut at %d MiB",
                      PRINTED_LIMIT_BYTES >> 20);
    report_strays(finished, &context->findings);
    loaded_job_advise_on_findings(asked, &context->findings);
}
