/* What a launch costs besides its time: bytes and copies. */
#include "commands/costs.h"

#include "job/addresses.h"

#include <math.h>

/* A kernel that mostly reads can beat a copy by about this much. */
static const double plausible_excess = 1.1;
/* And one that writes as much as it reads by this much, if all its writes stay in the cache. */
static const double plausible_cached_excess = 2;

ww_status costs_read(const loaded_job *asked, launch_costs *costs)
{
    *costs = (launch_costs){.bytes = NAN,
                            .flops = NAN,
                            .arithmetic = CEILING_FLOAT32,
                            .memory_ceiling = NAN,
                            .arithmetic_ceiling = NAN};
    for (size_t i = 0; i < asked->work.layout.buffer_count; i++)
        if (asked->work.layout.buffers[i].type == WW_TYPE_FLOAT64)
            costs->arithmetic = CEILING_FLOAT64;
    WW_TRY(binding_real(asked->bound, asked->options.bytes, &costs->bytes));
    costs->bytes_are_estimated = isnan(costs->bytes);
    return binding_real(asked->bound, asked->options.flops, &costs->flops);
}

typedef struct buffer_use {
    bool is_read;
    bool is_written;
} buffer_use;

/* An array that is handed on, where the kernel's text cannot be followed, is taken to be an input
 * if it did not change and an output if it did. */
static buffer_use use_in_launch(const trial *finished, size_t launch, size_t buffer)
{
    const job_layout *layout = &finished->work->layout;
    const kernel_signature *signature = &finished->work->images[launch]->signature;
    if (layout->buffers[buffer].is_variable) {
        bool is_used = signature_find_variable(signature, layout->buffers[buffer].name) != NULL;
        return (buffer_use){is_used, is_used};
    }
    buffer_use use = {false, false};
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *pointer = &signature->slots[i];
        if (!pointer->is_pointer || launch_buffer_of(&layout->launches[launch], pointer) != buffer)
            continue;
        bool is_input = pointer->is_const || !finished->facts.buffers[buffer].was_changed;
        use.is_read |= pointer->is_read || (pointer->is_passed_on && is_input);
        use.is_written |= pointer->is_written || (pointer->is_passed_on && !is_input);
    }
    /* With one launch, whatever changed was written by it. */
    use.is_written |= layout_step_count(layout) == 1;
    return use;
}

/* Whether the job reads what the host gave it, and not only what an earlier launch left. */
static bool is_read(const trial *finished, size_t buffer)
{
    for (size_t i = 0; i < finished->work->layout.launch_count; i++) {
        buffer_use use = use_in_launch(finished, i, buffer);
        if (use.is_read || use.is_written)
            return use.is_read;
    }
    return false;
}

static double count_changed_bytes(trial *finished, size_t whole)
{
    const job_buffer *buffers = finished->work->layout.buffers;
    size_t bytes = 0;
    for (size_t i = whole; i <= whole + buffers[whole].field_count; i++)
        bytes += trial_count_changes(finished, i) * element_info(buffers[i].type)->size_bytes;
    return (double)bytes;
}

void costs_count(launch_costs *costs, trial *finished, double distinct_bytes)
{
    const job_layout *layout = &finished->work->layout;
    double bytes = 0;
    for (size_t i = 0; i < layout->buffer_count; i += 1 + layout->buffers[i].field_count) {
        double changed_bytes = count_changed_bytes(finished, i);
        for (size_t launch = 0; launch < layout->launch_count; launch++) {
            buffer_use use = use_in_launch(finished, launch, i);
            bytes += use.is_read ? (double)buffer_bytes(&layout->buffers[i]) : 0;
            bytes += use.is_written ? changed_bytes : 0;
        }
        costs->download_ns += finished->facts.buffers[i].download_ns;
        if (is_read(finished, i))
            costs->upload_ns += finished->facts.buffers[i].upload_ns;
    }
    /* A captured array reaches to the end of its allocation, which may be a whole pool. */
    bool is_captured = false;
    for (size_t i = 0; i < layout->buffer_count; i++)
        is_captured |= layout_is_from_other_program(layout, i);
    if (costs->bytes_are_estimated && !isnan(distinct_bytes))
        costs->bytes = distinct_bytes;
    else if (costs->bytes_are_estimated && !is_captured && !layout_has_linked_arrays(layout))
        costs->bytes = bytes * (double)layout->iterations;
}

ww_status costs_time_copies(trial *finished, copy_times *times)
{
    bool is_uploaded[MOST_BUFFERS] = {false};
    for (size_t i = 0; i < finished->work->layout.buffer_count; i++)
        is_uploaded[i] = is_read(finished, i);
    return trial_time_copies(finished, is_uploaded, times);
}

double costs_get_ceiling(command_context *context, ceiling which)
{
    double value;
    if (worker_get_ceiling(&context->device, which, false, &value) == WW_OK)
        return value;
    findings_note(&context->findings, "the device's ceiling is unknown: %s", ww_last_error());
    return NAN;
}

void costs_get_ceilings(launch_costs *costs, command_context *context)
{
    context_progress(context, "measuring the device");
    if (costs->bytes > 0)
        costs->memory_ceiling = costs_get_ceiling(context, CEILING_MEMORY);
    if (costs->flops > 0)
        costs->arithmetic_ceiling = costs_get_ceiling(context, costs->arithmetic);
}

static bool is_near_cache_size(const launch_costs *costs, const device_info *device)
{
    return costs->bytes < 3.0 * (double)device->cache_bytes;
}

bool costs_have_doubtful_rate(const launch_costs *costs, double median_ns,
                              const device_info *device)
{
    double excess = is_near_cache_size(costs, device) ? plausible_cached_excess : plausible_excess;
    return costs->bytes / median_ns * 1e9 > excess * costs->memory_ceiling;
}

static void explain_excess(const launch_costs *costs, double median_ns, command_context *context)
{
    bool is_small = is_near_cache_size(costs, &context->device.device);
    if (costs_have_doubtful_rate(costs, median_ns, &context->device.device))
        findings_note(&context->findings,
                      "the rate is above the ceiling, so the kernel probably %stouches fewer bytes "
                      "than were counted: state them with --bytes",
                      is_small ? "finds its data in the cache, or " : "");
    else if (is_small && costs->bytes / median_ns * 1e9 > costs->memory_ceiling)
        findings_note(&context->findings,
                      "the rate is above the ceiling, probably because data this "
                      "small is partly in the cache when the kernel ends");
}

void costs_describe_rates(const launch_costs *costs, double median_ns, command_context *context)
{
    double bytes_per_s = costs->bytes / median_ns * 1e9;
    json_t *rates = json_object();
    result_set(rates, "bytes", result_figure(costs->bytes));
    result_set(rates, "bytes_estimated", json_boolean(costs->bytes_are_estimated));
    result_set(rates, "bytes_per_s", result_figure(bytes_per_s));
    result_set(rates, "ceiling_bytes_per_s", result_figure(costs->memory_ceiling));
    result_set(rates, "flops", result_figure(costs->flops));
    result_set(rates, "flops_per_s", result_figure(costs->flops / median_ns * 1e9));
    result_set(rates, "ceiling_flops_per_s", result_figure(costs->arithmetic_ceiling));
    result_set(rates, "ceiling_flops_type",
               json_string(costs->arithmetic == CEILING_FLOAT64 ? "float64" : "float32"));
    result_set(context->result, "rates", rates);
    explain_excess(costs, median_ns, context);
}
