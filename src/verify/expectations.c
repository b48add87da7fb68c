/* What a verification is asked: expected values, tolerances, and outputs to fold or ignore. */
#include "verify/expectations.h"

#include "base/units.h"

#include <math.h>

ww_status setting_find_buffer(const setting *named, const job *searched, size_t *buffer)
{
    return setting_blame(named, job_find_buffer(searched, named->name, buffer));
}

static ww_status read_fold(const setting *given, output_rule *rule)
{
    static const fold folds[] = {FOLD_SUM, FOLD_MIN, FOLD_MAX};
    if (given->choice == NO_CHOICE)
        return FAIL(WW_ERROR_ARGUMENT, "the folds are sum, min and max");
    rule->how = folds[given->choice];
    return WW_OK;
}

static ww_status make_expected(const loaded_job *kernel, const job_buffer *buffer,
                               array_source *source, output_rule *rule)
{
    const binding *bound = kernel->bound;
    size_t count;
    WW_TRY(array_source_count(source, 1, buffer->count, &bound->names, &count));
    if (count != buffer->count && (rule->how == FOLD_NONE || count > buffer->count))
        return FAIL(WW_ERROR_ARGUMENT, "its length is %zu, and that of `%s` is %zu", count,
                    buffer->name, buffer->count);
    WW_TRY(array_source_finish(source, count, bound->count, &bound->names));
    ww_type type = source->given.type;
    free(rule->expected_data);
    rule->expected_data = calloc(count + 1, element_info(type)->size_bytes);
    if (!rule->expected_data)
        return FAIL_MEMORY();
    array_source_write(source, bound->seed, buffer->name, rule->expected_data, count);
    rule->expected = (array_view){type, count, rule->expected_data};
    rule->expected_rows = source->given.row_count;
    return WW_OK;
}

static ww_status read_expectation(const loaded_job *kernel, const setting *given,
                                  const job_buffer *buffer, const char *field, output_rule *rule)
{
    array_request request = {given, kernel->path,          folded_type(buffer->type, rule->how),
                             NULL,  &kernel->bound->names, field};
    array_source source;
    ww_status status = array_source_read(&request, &source);
    if (status == WW_OK)
        status = make_expected(kernel, buffer, &source, rule);
    array_source_free(&source);
    return status;
}

static ww_status read_for_structs(const loaded_job *kernel, const setting *given,
                                  const job_buffer *whole, output_rule *rule)
{
    if (given->which != OPTION_EXPECT || !array_source_has_fields(given, kernel->path))
        return FAIL(WW_ERROR_ARGUMENT,
                    "structs are compared field by field, so name one, such as %s", whole[1].name);
    for (size_t i = 1; i <= whole->field_count; i++)
        WW_TRY(read_expectation(kernel, given, &whole[i], whole[i].name + strlen(whole->name) + 1,
                                &rule[i]));
    return WW_OK;
}

static ww_status read_all(const loaded_job *kernel, const setting *list, expectations *rules)
{
    for (const setting *each = list; each; each = each->next) {
        size_t buffer;
        WW_TRY(setting_find_buffer(each, &kernel->work, &buffer));
        output_rule *rule = &rules->outputs[buffer];
        const job_buffer *named = &kernel->work.layout.buffers[buffer];
        if (each->which == OPTION_IGNORE)
            for (size_t i = 0; i <= named->field_count; i++)
                rule[i].is_ignored = true;
        else if (named->field_count > 0)
            WW_TRY(setting_blame(each, read_for_structs(kernel, each, named, rule)));
        else if (each->which == OPTION_FOLD)
            WW_TRY(setting_blame(each, read_fold(each, rule)));
        else
            WW_TRY(setting_blame(each, read_expectation(kernel, each, named, NULL, rule)));
    }
    return WW_OK;
}

bool loaded_job_repeats_capture(const loaded_job *kernel)
{
    for (size_t i = 0; i < kernel->options.count; i++) {
        const setting *each = &kernel->options.items[i];
        if (!each->is_from_recipe &&
            (each->which == OPTION_ARGUMENT || each->which == OPTION_ITERATIONS ||
             each->which == OPTION_REFERENCE))
            return false;
    }
    return capture_is_from_folder(kernel->captured);
}

/* `after` holds the elements of an array, or the structs that a field is taken from. */
static ww_status expect_captured(const job_buffer *whole, const job_buffer *buffer,
                                 const char *after, output_rule *rule)
{
    size_t size_bytes = buffer_bytes(buffer);
    size_t run_bytes = buffer->is_field
                           ? buffer->field_lanes * element_info(buffer->type)->size_bytes
                           : size_bytes;
    char *expected = rule->expected_data = malloc(size_bytes + 1);
    if (!expected)
        return FAIL_MEMORY();
    for (size_t at = 0; at < size_bytes; at += run_bytes, after += whole->struct_bytes)
        memcpy(expected + at, after + buffer->field_offset_bytes, run_bytes);
    rule->expected = (array_view){buffer->type, buffer->count, expected};
    return WW_OK;
}

static ww_status read_captured_outputs(const loaded_job *kernel, expectations *rules)
{
    const job_layout *layout = &kernel->work.layout;
    rules->has_expectations = true;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        size_t whole = layout_whole_of(layout, i);
        const char *after = kernel->bound->captured_outputs[whole];
        if (after && layout->buffers[i].field_count == 0)
            WW_TRY(expect_captured(&layout->buffers[whole], &layout->buffers[i], after,
                                   &rules->outputs[i]));
    }
    return WW_OK;
}

ww_status expectations_read(const loaded_job *kernel, expectations *rules)
{
    const command_request *asked = &kernel->options;
    *rules = (expectations){.is_skipped = asked->skips_check, .allowed = {NAN, NAN}};
    if (rules->is_skipped)
        return WW_OK;
    rules->reference = asked->reference;
    rules->has_expectations = asked->expected != NULL;
    rules->has_folds = asked->folds != NULL;
    WW_TRY(binding_real(kernel->bound, asked->rtol, &rules->allowed.rtol));
    WW_TRY(binding_real(kernel->bound, asked->atol, &rules->allowed.atol));
    WW_TRY(read_all(kernel, asked->ignored, rules));
    WW_TRY(read_all(kernel, asked->folds, rules));
    if (loaded_job_repeats_capture(kernel))
        WW_TRY(read_captured_outputs(kernel, rules));
    return read_all(kernel, asked->expected, rules);
}

void expectations_note_tables(const loaded_job *kernel, const expectations *rules,
                              finding_list *findings)
{
    for (size_t i = 0; i < kernel->work.layout.buffer_count; i++) {
        size_t rows = rules->outputs[i].expected_rows;
        if (rows > 0)
            findings_note(findings, "the expected values of %s were read as %s",
                          kernel->work.layout.buffers[i].name,
                          units_table(rows, rules->outputs[i].expected.count / rows).text);
    }
}

void expectations_free(expectations *rules)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        free(rules->outputs[i].expected_data);
        rules->outputs[i].expected_data = NULL;
    }
}
