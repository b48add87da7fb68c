/* --sweep: a command's work once for each value of one name, on the same workers. */
#include "commands/sweep.h"

#include "job/bind/space.h"

/* The whole takes on each point's notes, and the first mismatch. */
static void absorb(json_t *whole, json_t *point)
{
    static const char *const shared_keys[] = {"kernel", "file", "device"};
    for (size_t i = 0; i < COUNT_OF(shared_keys); i++)
        json_object_set(whole, shared_keys[i], json_object_get(point, shared_keys[i]));
    result_take_notes(whole, point);
    if (!result_at(whole, "check") && result_has_mismatch(point))
        json_object_set(whole, "check", result_at(point, "check"));
    json_array_append(result_at(whole, "sweep.points"), point);
}

/* A bug's message names threads and elements, which change with the swept value. */
static bool has_like_finding(const json_t *result, const json_t *found)
{
    const json_t *findings = result_at(result, "findings");
    static const char *const keys[] = {"rule",       "severity", "file", "line",
                                       "other_line", "array",    "entry"};
    for (size_t i = 0; i < json_array_size(findings); i++) {
        bool is_like = true;
        for (size_t j = 0; is_like && j < COUNT_OF(keys); j++) {
            const json_t *own = result_at(found, keys[j]);
            const json_t *other = result_at(json_array_get(findings, i), keys[j]);
            is_like = own == other || json_equal(own, other);
        }
        if (is_like)
            return true;
    }
    return false;
}

static json_t *place_finding(const json_t *points, const space *values, size_t first, json_t *found)
{
    size_t later_count = 0;
    for (size_t i = first + 1; i < json_array_size(points); i++)
        later_count += has_like_finding(json_array_get(points, i), found);
    text message = {0};
    text_printf(&message, "at %s=%s", values->axes[0].name, space_value(values, first, 0));
    if (later_count > 0)
        text_printf(&message, " and %zu more", later_count);
    text_printf(&message, ", %s", result_string_at(found, "message"));
    json_t *placed = json_copy(found);
    result_set(placed, "message", result_string(text_string(&message)));
    text_free(&message);
    return placed;
}

/* Each error and warning comes from the first point that has it. */
static void gather_findings(json_t *whole, const space *values)
{
    const json_t *points = result_at(whole, "sweep.points");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *findings = result_at(json_array_get(points, i), "findings");
        json_t *fresh = json_array();
        for (size_t j = 0; j < json_array_size(findings); j++) {
            json_t *found = json_array_get(findings, j);
            if (!finding_is_advice(found) && !has_like_finding(whole, found))
                json_array_append_new(fresh, place_finding(points, values, i, found));
        }
        json_array_extend(result_at(whole, "findings"), fresh);
        json_decref(fresh);
    }
}

static ww_status take_point(command_context *context, bench_work work, const settings *typed,
                            const space *values, size_t index)
{
    json_t *whole = context->result;
    settings words = {0};
    context->result = result_create(result_string_at(whole, "kind"));
    result_set(context->result, "value", describe_value(space_value(values, index, 0)));
    ww_status status = settings_extend(&words, typed);
    if (status == WW_OK)
        status = space_add_settings(values, index, &words);
    if (status == WW_OK)
        status = work(context, &words);
    if (status == WW_OK)
        absorb(whole, context->result);
    else
        set_error("at %s=%s: %s", values->axes[0].name, space_value(values, index, 0),
                  ww_last_error());
    json_decref(context->result);
    context->result = whole;
    settings_free(&words);
    return status;
}

static ww_status sweep(command_context *context, bench_work work, const settings *typed,
                       space *values)
{
    WW_TRY(space_read(typed, OPTION_SWEEP, values));
    if (values->axis_count > 1)
        return FAIL(WW_ERROR_ARGUMENT, "--sweep varies one name; `tune --try` varies several");
    if (settings_find(typed, OPTION_SAVE))
        return FAIL(WW_ERROR_ARGUMENT, "--save needs one run, and --sweep makes many");
    for (const setting *each = NULL; (each = settings_next(typed, OPTION_OPERAND, each));)
        if (string_equal(each->value, "-"))
            return FAIL(WW_ERROR_ARGUMENT, "--sweep needs a file, not standard input");
    result_set(context->result, "sweep",
               json_pack("{s:o, s:[]}", "name", result_string(values->axes[0].name), "points"));
    for (size_t i = 0; i < values->size; i++)
        WW_TRY(take_point(context, work, typed, values, i));
    gather_findings(context->result, values);
    return WW_OK;
}

ww_status sweep_or_once(const workflow_host *host, const char *kind, bench_work work,
                        const settings *typed, json_t **result)
{
    command_context context;
    space values = {0};
    ww_status status = context_create(host, kind, &context);
    if (status == WW_OK)
        status = settings_find(typed, OPTION_SWEEP) ? sweep(&context, work, typed, &values)
                                                    : work(&context, typed);
    space_free(&values);
    return context_finish(&context, status, result);
}
