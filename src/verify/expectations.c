/* What the user asks of the check: expectations, tolerances, and outputs to fold or ignore. */
#include "verify/expectations.h"

#include "base/units.h"
#include <math.h>
#include <string.h>

ww_status setting_find_buffer(const setting *named, const job *searched, size_t *buffer)
{
    char name[NAME_BYTES];
    setting_name(named, name, sizeof name);
    return setting_blame(named, job_find_buffer(searched, name, buffer));
}

static ww_status read_fold(const setting *given, output_rule *rule)
{
    static const char *const names[] = {[FOLD_SUM] = "sum", [FOLD_MIN] = "min", [FOLD_MAX] = "max"};
    for (rule->how = FOLD_SUM; rule->how <= FOLD_MAX; rule->how++)
        if (string_equal(setting_assigned(given), names[rule->how]))
            return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT, "the folds are sum, min and max");
}

static ww_status make_expected(const loaded_job *checked, const job_buffer *buffer,
                               array_source *source, output_rule *rule)
{
    const binding *bound = checked->bound;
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

static ww_status read_expectation(const loaded_job *checked, const setting *given,
                                  const job_buffer *buffer, const char *field, output_rule *rule)
{
    array_request request = {given, checked->path,          folded_type(buffer->type, rule->how),
                             NULL,  &checked->bound->names, field};
    array_source source;
    ww_status status = array_source_read(&request, &source);
    if (status == WW_OK)
        status = make_expected(checked, buffer, &source, rule);
    array_source_free(&source);
    return status;
}

static ww_status read_for_structs(const loaded_job *checked, const setting *given,
                                  const job_buffer *whole, output_rule *rule)
{
    if (given->which != OPTION_EXPECT || !array_source_has_fields(given, checked->path))
        return FAIL(WW_ERROR_ARGUMENT,
                    "structs are compared field by field, so name one, such as %s", whole[1].name);
    for (size_t i = 1; i <= whole->field_count; i++)
        WW_TRY(read_expectation(checked, given, &whole[i], whole[i].name + strlen(whole->name) + 1,
                                &rule[i]));
    return WW_OK;
}

static ww_status read_all(const loaded_job *checked, option which, expectations *rules)
{
    for (const setting *each = NULL; (each = settings_next(&checked->words, which, each));) {
        if (!settings_is_in_force(&checked->words, each))
            continue;
        size_t buffer;
        WW_TRY(setting_find_buffer(each, &checked->work, &buffer));
        output_rule *rule = &rules->outputs[buffer];
        const job_buffer *named = &checked->work.layout.buffers[buffer];
        if (which == OPTION_IGNORE)
            for (size_t i = 0; i <= named->field_count; i++)
                rule[i].is_ignored = true;
        else if (named->field_count > 0)
            WW_TRY(setting_blame(each, read_for_structs(checked, each, named, rule)));
        else if (which == OPTION_FOLD)
            WW_TRY(setting_blame(each, read_fold(each, rule)));
        else
            WW_TRY(setting_blame(each, read_expectation(checked, each, named, NULL, rule)));
    }
    return WW_OK;
}

bool loaded_job_repeats_capture(const loaded_job *checked)
{
    static const option others[] = {OPTION_ARGUMENT, OPTION_ITERATIONS, OPTION_REFERENCE};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        for (const setting *each = NULL; (each = settings_next(&checked->words, others[i], each));)
            if (!each->is_from_recipe)
                return false;
    return checked->captured != NULL;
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

static ww_status read_captured_outputs(const loaded_job *checked, expectations *rules)
{
    const job_layout *layout = &checked->work.layout;
    rules->has_expectations = true;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        size_t whole = layout_whole_of(layout, i);
        const char *after = checked->bound->captured_outputs[whole];
        if (after && layout->buffers[i].field_count == 0)
            WW_TRY(expect_captured(&layout->buffers[whole], &layout->buffers[i], after,
                                   &rules->outputs[i]));
    }
    return WW_OK;
}

ww_status expectations_read(const loaded_job *checked, expectations *rules)
{
    const settings *words = &checked->words;
    *rules = (expectations){.is_skipped = settings_find(words, OPTION_NO_CHECK) != NULL,
                            .allowed = {NAN, NAN}};
    if (rules->is_skipped)
        return WW_OK;
    rules->reference = settings_value(words, OPTION_REFERENCE);
    rules->has_expectations = settings_find(words, OPTION_EXPECT) != NULL;
    rules->has_folds = settings_find(words, OPTION_FOLD) != NULL;
    WW_TRY(binding_real_option(checked->bound, OPTION_RTOL, &rules->allowed.rtol));
    WW_TRY(binding_real_option(checked->bound, OPTION_ATOL, &rules->allowed.atol));
    WW_TRY(read_all(checked, OPTION_IGNORE, rules));
    WW_TRY(read_all(checked, OPTION_FOLD, rules));
    if (loaded_job_repeats_capture(checked))
        WW_TRY(read_captured_outputs(checked, rules));
    return read_all(checked, OPTION_EXPECT, rules);
}

void expectations_note_tables(const loaded_job *checked, const expectations *rules,
                              finding_list *findings)
{
    for (size_t i = 0; i < checked->work.layout.buffer_count; i++) {
        size_t rows = rules->outputs[i].expected_rows;
        if (rows > 0)
            findings_note(findings, "the expected values of %s were read as %s",
                          checked->work.layout.buffers[i].name,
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
