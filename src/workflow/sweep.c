/* --sweep: a command's work once for each value of one name, on the same workers. */
#include "workflow/sweep.h"

#include "job/space.h"

/* The whole takes on each point's notes, errors and warnings, and the first mismatch. */
static void absorb(json_t *whole, json_t *point)
{
    static const char *const shared_keys[] = {"kernel", "file", "device"};
    for (size_t i = 0; i < COUNT_OF(shared_keys); i++)
        json_object_set(whole, shared_keys[i], json_object_get(point, shared_keys[i]));
    result_take_notes(whole, point);
    const json_t *findings = result_at(point, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++)
        if (!finding_is_advice(json_array_get(findings, i)))
            result_append_once(result_at(whole, "findings"), json_array_get(findings, i));
    if (!result_at(whole, "check") && result_has_mismatch(point))
        json_object_set(whole, "check", result_at(point, "check"));
    json_array_append(result_at(whole, "sweep.points"), point);
}

static ww_status take_point(workbench *bench, bench_work work, const settings *typed,
                            const space *values, size_t index)
{
    json_t *whole = bench->result;
    settings words = {0};
    bench->result = result_create(result_string_at(whole, "kind"));
    result_set(bench->result, "value", describe_value(space_value(values, index, 0)));
    ww_status status = settings_extend(&words, typed);
    if (status == WW_OK)
        status = space_add_settings(values, index, &words);
    if (status == WW_OK)
        status = work(bench, &words);
    if (status == WW_OK)
        absorb(whole, bench->result);
    else
        set_error("at %s=%s: %s", values->axes[0].name, space_value(values, index, 0),
                  ww_last_error());
    json_decref(bench->result);
    bench->result = whole;
    settings_free(&words);
    return status;
}

static ww_status sweep(workbench *bench, bench_work work, const settings *typed, space *values)
{
    WW_TRY(space_read(typed, OPTION_SWEEP, values));
    if (values->axis_count > 1)
        return FAIL(WW_ERROR_ARGUMENT, "--sweep varies one name; `tune --try` varies several");
    if (settings_find(typed, OPTION_SAVE))
        return FAIL(WW_ERROR_ARGUMENT, "--save needs one run, and --sweep makes many");
    for (const setting *each = NULL; (each = settings_next(typed, OPTION_OPERAND, each));)
        if (string_equal(each->value, "-"))
            return FAIL(WW_ERROR_ARGUMENT, "--sweep needs a file, not standard input");
    result_set(bench->result, "sweep",
               json_pack("{s:o, s:[]}", "name", result_string(values->axes[0].name), "points"));
    for (size_t i = 0; i < values->size; i++)
        WW_TRY(take_point(bench, work, typed, values, i));
    return WW_OK;
}

ww_status sweep_or_once(const workflow_host *host, const char *kind, bench_work work,
                        const settings *typed, json_t **result)
{
    workbench bench;
    space values = {0};
    ww_status status = workbench_create(host, kind, &bench);
    if (status == WW_OK)
        status = settings_find(typed, OPTION_SWEEP) ? sweep(&bench, work, typed, &values)
                                                    : work(&bench, typed);
    space_free(&values);
    return workbench_finish(&bench, status, result);
}
