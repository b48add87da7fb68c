/* A build run again with one thing changed. */
#include "verify/rerun.h"

#include "base/random.h"
#include "base/thread_pool.h"

#include <fenv.h>
#include <math.h>

enum { BATCH = 1024 };

static const double cpu_budget_s = 5;
static const double hopeless_slowdown = 20;
static const double shortest_timeout_s = 2;

ww_status rerun_prepare(const job_build *base, rerun *again)
{
    WW_TRY(job_build_create(&base->request, &base->work, &again->build));
    again->build->block_limit = base->block_limit;
    return WW_OK;
}

ww_status rerun_copy_inputs(rerun *again, const bool *is_replaced)
{
    job *work = &again->build->work;
    /* Its inputs, its outputs, and on a host its arrays. */
    if (3.0 * (double)work->layout.snapshot_bytes > (double)host_memory_available_bytes())
        return FAIL(WW_ERROR_MEMORY, "the host has too little memory for another run");
    const shared_memory *original = work->inputs;
    WW_TRY(shared_memory_create(original->size_bytes, &again->inputs));
    size_t done = 0;
    for (size_t i = 0; is_replaced && i < work->layout.buffer_count; i++) {
        const job_buffer *buffer = &work->layout.buffers[i];
        if (!is_replaced[i] || buffer->offset_bytes < done)
            continue;
        parallel_copy(again->inputs.data + done, original->data + done,
                      buffer->offset_bytes - done);
        done = buffer->offset_bytes + buffer_bytes(buffer);
    }
    parallel_copy(again->inputs.data + done, original->data + done, original->size_bytes - done);
    work->inputs = &again->inputs;
    return WW_OK;
}

typedef struct changing {
    float_change change;
    const void *shared;
    uint64_t seed;
} changing;

static void change_floats(const changing *how, size_t place, ww_type type, void *data, size_t count)
{
    if (!element_info(type)->is_float)
        return;
    uint64_t seed = random_bits(how->seed, place);
    double unit = 1.5 * (double)(1 - element_largest_below(type, 1));
    double highest = (double)element_info(type)->highest;
    for (size_t first = 0; first < count; first += BATCH) {
        double values[BATCH];
        size_t batch = smaller(BATCH, count - first);
        elements_get_floats(type, data, first, batch, values);
        for (size_t i = 0; i < batch; i++) {
            double value = values[i];
            if (fabs(value) <= INT32_MAX ? value == (int32_t)value : !(fabs(value) < highest / 2))
                continue;
            values[i] += value * how->change(how->shared, random_fraction(seed, first + i), unit);
        }
        elements_set_floats(type, data, first, batch, values);
    }
}

ww_status rerun_change_floats(rerun *again, float_change change, const void *shared, uint64_t seed)
{
    WW_TRY(rerun_copy_inputs(again, NULL));
    changing how = {change, shared, seed};
    job *work = &again->build->work;
    job_layout *layout = &work->layout;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        change_floats(&how, i, buffer->type, again->inputs.data + buffer->offset_bytes,
                      buffer->count);
    }
    for (size_t launch = 0; launch < layout->launch_count; launch++) {
        const kernel_signature *signature = &work->images[launch]->signature;
        unsigned char *parameters = layout->launches[launch].parameters.bytes;
        for (size_t i = 0; i < signature->slot_count; i++) {
            const parameter *scalar = &signature->slots[i];
            if (!scalar->is_pointer)
                change_floats(&how, MOST_BUFFERS + i, scalar->type,
                              parameters + scalar->offset_bytes, scalar->lanes);
        }
    }
    return WW_OK;
}

static ww_status edit_tokens(byte_span code, token_editor edit_token, edit_list *edits)
{
    token_list tokens = {0};
    ww_status status = tokens_read(code, "", &tokens);
    for (size_t i = 1; status == WW_OK && i + 1 < tokens.code.count; i++)
        edit_token(&tokens.code.items[i], edits);
    for (size_t i = 0; status == WW_OK && i < tokens.directives.count; i++) {
        token name;
        byte_span body;
        if (token_read_define(&tokens.directives.items[i], &name, &body))
            status = edit_tokens(body, edit_token, edits);
    }
    tokens_free(&tokens);
    return status;
}

ww_status rerun_edit_source(rerun *again, token_editor edit_token, const device_info *device)
{
    source_input *source = &again->build->request.source;
    edit_list edits = {.source = source->contents};
    ww_status status = edit_tokens(source->contents, edit_token, &edits);
    if (status == WW_OK && edits.edits.count == 0)
        status = FAIL(WW_ERROR_UNSUPPORTED, "the source has nothing to change");
    if (status == WW_OK)
        status = edits_apply(&edits, &again->source);
    edits_free(&edits);
    WW_TRY(status);
    source->contents = text_span(&again->source);
    return job_build_compile(again->build, device);
}

ww_status rerun_launch(rerun *again, worker *runner)
{
    WW_TRY(job_build_run(again->build, runner));
    trial_unload(&again->build->run);
    if (trial_has_strays(&again->build->run))
        return FAIL(WW_ERROR_FAULT, "the kernel wrote out of bounds");
    return WW_OK;
}

ww_status rerun_launch_briefly(rerun *again, const job_build *base)
{
    worker *runner = base->run.runner;
    double timeout_s = runner->timeout_s;
    trial_shorten_timeout(&base->run, hopeless_slowdown, shortest_timeout_s);
    ww_status status = rerun_launch(again, runner);
    runner->timeout_s = timeout_s;
    return status;
}

static ww_status build_and_sample(job_build *build, const device_info *gpu, worker *cpu)
{
    build->request.architecture = gpu->architecture;
    WW_TRY(job_build_compile(build, &cpu->device));
    block_sampling sampling = {.budget_ns =
                                   (int64_t)(fmin(cpu_budget_s, cpu->timeout_s / 2) * 1e9)};
    WW_TRY(trial_begin(cpu, &build->work, &sampling, &build->run));
    trial_unload(&build->run);
    build->block_limit = build->run.facts.sampling.blocks_run;
    return WW_OK;
}

ww_status rerun_launch_on_cpu(rerun *again, const job_build *base, command_context *context,
                              int rounding_mode)
{
    const device_info *device = &base->run.runner->device;
    worker *cpu;
    WW_TRY(context_cpu_worker(context, &cpu));
    cpu->rounding_mode = rounding_mode;
    ww_status status =
        device->is_host ? rerun_launch(again, cpu) : build_and_sample(again->build, device, cpu);
    cpu->rounding_mode = FE_TONEAREST;
    return status;
}

ww_status rerun_settle(rerun *again, ww_status status)
{
    if (status != WW_OK)
        rerun_free(again);
    again->was_tried = true;
    return status;
}

void rerun_free(rerun *freed)
{
    job_build_free(freed->build);
    shared_memory_free(&freed->inputs);
    text_free(&freed->source);
    *freed = (rerun){0};
}
