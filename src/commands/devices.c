/* `devices`: what there is to run on, what it can do, and which tools were found. */
#include "commands/commands.h"
#include "nvidia/cupti_timing.h"
#include "nvidia/nvidia.h"
#include "source/preprocess/host_compiler.h"
#include "trial/context.h"

#include <math.h>

static json_t *measure_ceilings(command_context *context, bool is_fresh)
{
    json_t *ceilings = json_object();
    for (ceiling which = 0; which < CEILING_COUNT; which++) {
        double value = NAN;
        if (worker_get_ceiling(&context->device, which, is_fresh, &value) != WW_OK)
            findings_note(&context->findings, "%s could not be measured: %.*s",
                          context->device.device.name, FIRST_LINE(ww_last_error()));
        result_set(ceilings, ceiling_key(which), result_figure(value));
    }
    return ceilings;
}

static ww_status add_device(command_context *context, const char *name, bool is_fresh,
                            json_t *devices)
{
    context_progress(context, "measuring the devices");
    WW_TRY(worker_start(context->host->worker_program, name, &context->device));
    const device_info *info = &context->device.device;
    json_t *described = describe_device(info);
    result_set(described, "memory_bytes", json_integer((json_int_t)info->memory_bytes));
    result_set(described, "cache_bytes", json_integer((json_int_t)info->cache_bytes));
    result_set(described, "clock_mhz",
               result_figure(info->clock_khz ? info->clock_khz / 1e3 : NAN));
    result_set(described, "max_block_threads", json_integer(info->max_block_threads));
    result_set(described, "max_shared_bytes", json_integer(info->max_shared_bytes));
    result_set(described, "ceilings", measure_ceilings(context, is_fresh));
    json_array_append_new(devices, described);
    worker_stop(&context->device);
    return WW_OK;
}

static json_t *nonempty(const char *string)
{
    return result_string(*string ? string : NULL);
}

static void add_library(json_t *libraries, const char *name, const library_report *report)
{
    json_array_append_new(libraries,
                          json_pack("{s:s, s:o, s:o, s:o}", "name", name, "path",
                                    nonempty(report->path), "version", nonempty(report->version),
                                    "problem", nonempty(report->problem)));
}

static json_t *describe_libraries(void)
{
    device_info gpu = {0};
    if (device_find("cuda", &gpu, NULL) != WW_OK)
        gpu = (device_info){0};
    json_t *libraries = json_array();
    library_report report;
    driver_report(&report);
    add_library(libraries, "driver", &report);
    nvrtc_report(gpu.driver_version, gpu.architecture, &report);
    add_library(libraries, "nvrtc", &report);
    cupti_report(gpu.driver_version, &report);
    add_library(libraries, "cupti", &report);

    host_compiler compiler;
    report = (library_report){0};
    if (host_compiler_find(&compiler) == WW_OK)
        FORMAT(report.path, "%s", compiler.path);
    else
        FORMAT(report.problem, "%s", ww_last_error());
    add_library(libraries, "compiler", &report);
    return libraries;
}

static ww_status list_devices(command_context *context, const command_request *typed)
{
    const setting *extra = typed->operands ? typed->operands : typed->launch.arguments;
    if (extra)
        return FAIL(WW_ERROR_ARGUMENT, "devices takes no `%s`", extra->value);
    json_t *devices = json_array();
    result_set(context->result, "devices", devices);
    int gpu_count = ww_cuda_device_count();
    for (int index = 0; index < gpu_count; index++) {
        char name[32];
        FORMAT(name, "cuda:%d", index);
        WW_TRY(add_device(context, name, typed->refreshes, devices));
    }
    WW_TRY(add_device(context, "cpu", typed->refreshes, devices));
    result_set(context->result, "libraries", describe_libraries());
    return WW_OK;
}

const workflow devices_workflow = {"devices", list_devices};
