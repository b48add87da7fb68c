/* What one command works with: its workers and its result. */
#include "trial/context.h"

ww_status context_create(const workflow_host *host, const char *kind, command_context *context)
{
    *context = (command_context){.host = host, .result = result_create(kind)};
    return context->result ? WW_OK : FAIL_MEMORY();
}

ww_status context_finish(command_context *context, ww_status status, json_t **result)
{
    worker_stop(&context->checker);
    worker_stop(&context->device);
    context_progress(context, NULL);
    legacy_flush(&context->findings, context->result);
    if (status == WW_OK || context->is_complete)
        *result = context->result;
    else
        json_decref(context->result);
    return status;
}

void context_progress(const command_context *context, const char *activity)
{
    if (context->host->progress)
        context->host->progress(activity);
}

ww_status context_choose_device(command_context *context, const settings *words)
{
    context_progress(context, "starting the device");
    if (context->device.generation == 0)
        WW_TRY(worker_start(context->host->worker_program, settings_value(words, OPTION_DEVICE),
                            &context->device));
    result_set(context->result, "device", describe_device(&context->device.device));
    if (context->device.why_not_gpu[0])
        findings_note(&context->findings, "the CPU stands in for a GPU (%s)",
                      context->device.why_not_gpu);
    return WW_OK;
}

ww_status context_cpu_worker(command_context *context, worker **cpu)
{
    *cpu = context->device.device.is_host ? &context->device : &context->checker;
    if ((*cpu)->generation == 0)
        WW_TRY(worker_start(context->host->worker_program, "cpu", *cpu));
    (*cpu)->timeout_s = context->device.timeout_s;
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
        if (setting_is_of_job(each) && !each->is_from_recipe &&
            !settings_find(replaced, each->which))
            setting_write(each, &command);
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
