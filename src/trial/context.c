/* What one command works with: its workers and its result. */
#include "trial/context.h"

ww_status workbench_create(const workflow_host *host, const char *kind, workbench *bench)
{
    *bench = (workbench){.host = host, .result = result_create(kind)};
    return bench->result ? WW_OK : FAIL_MEMORY();
}

ww_status workbench_finish(workbench *bench, ww_status status, json_t **result)
{
    worker_stop(&bench->checker);
    worker_stop(&bench->device);
    workbench_progress(bench, NULL);
    if (status == WW_OK || bench->is_complete)
        *result = bench->result;
    else
        json_decref(bench->result);
    return status;
}

void workbench_progress(const workbench *bench, const char *activity)
{
    if (bench->host->progress)
        bench->host->progress(activity);
}

ww_status workbench_choose_device(workbench *bench, const settings *words)
{
    workbench_progress(bench, "starting the device");
    if (bench->device.generation == 0)
        WW_TRY(worker_start(bench->host->worker_program, settings_value(words, OPTION_DEVICE),
                            &bench->device));
    result_set(bench->result, "device", describe_device(&bench->device.device));
    if (bench->device.why_not_gpu[0])
        result_note(bench->result, "the CPU stands in for a GPU (%s)", bench->device.why_not_gpu);
    return WW_OK;
}

ww_status workbench_cpu_worker(workbench *bench, worker **cpu)
{
    *cpu = bench->device.device.is_host ? &bench->device : &bench->checker;
    if ((*cpu)->generation == 0)
        WW_TRY(worker_start(bench->host->worker_program, "cpu", *cpu));
    (*cpu)->timeout_s = bench->device.timeout_s;
    return WW_OK;
}

json_t *describe_device(const device_info *info)
{
    json_t *architecture = info->is_host ? json_null() : result_printf("sm_%d", info->architecture);
    return json_pack("{s:s, s:o, s:i, s:o, s:i}", "kind", info->kind, "name",
                     result_string(info->name), "index", info->index, "architecture", architecture,
                     "multiprocessors", info->multiprocessors);
}

json_t *describe_value(const char *written)
{
    json_t *value = json_loads(written, JSON_DECODE_ANY, NULL);
    text again = {0};
    result_write_value(value, &again);
    bool is_exact = json_is_number(value) && string_equal(text_string(&again), written);
    text_free(&again);
    if (is_exact)
        return value;
    json_decref(value);
    return result_string(written);
}

json_t *describe_run_command(const settings *typed, const settings *replaced)
{
    for (size_t i = 0; i < typed->count; i++)
        if (setting_is_held(&typed->items[i]))
            return json_null();
    text command = {0};
    text_add(&command, "warpwatch run");
    for (size_t i = 0; i < typed->count; i++) {
        setting *each = &typed->items[i];
        if (setting_is_of_job(each) && !settings_find(replaced, each->which))
            settings_write_typed(&(settings){each, 1, 1}, &command);
    }
    json_t *described = result_string(text_string(&command));
    text_free(&command);
    return described;
}

json_t *describe_timing(const ww_timing *timing)
{
    const timing_facts *facts = &timing->facts;
    size_t count = timing->samples_ns.count;
    json_t *described = json_object();
    const struct {
        const char *key;
        double value;
    } figures[] = {
        {"median_ns", facts->time_ns.median}, {"low_ns", facts->time_ns.low},
        {"high_ns", facts->time_ns.high},     {"confidence", facts->time_ns.confidence},
        {"sm_clock_mhz", facts->megahertz},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        result_set(described, figures[i].key,
                   count ? result_figure(figures[i].value) : json_null());
    result_set(described, "samples", json_integer((json_int_t)count));
    result_set(described, "clock", result_string(count ? clock_name(facts->clock) : NULL));
    result_set(described, "cache", result_string(count ? cache_name(facts->cache) : NULL));
    json_t *samples = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(samples, json_real(timing->samples_ns.items[i]));
    result_set(described, "samples_ns", samples);
    return described;
}
