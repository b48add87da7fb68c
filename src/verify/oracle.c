/* Building and running what a kernel's outputs should equal: the CPU, or a host reference. */
#include "verify/oracle.h"

#include "base/thread_pool.h"
#include "base/units.h"
#include "job/host_call.h"

#include <math.h>

static const double cpu_budget_s = 2;

static ww_status build(verification *state)
{
    const loaded_job *kernel = state->kernel;
    device_info cpu;
    WW_TRY(device_find("cpu", &cpu, NULL));
    WW_TRY(job_build_create(&kernel->request, &kernel->work, &state->oracle));
    job_build *oracle = state->oracle;
    oracle->request.architecture = state->context->device.device.architecture;
    if (state->kind == ORACLE_CPU)
        return job_build_compile(oracle, &cpu);
    oracle->request.source.name = state->rules.reference;
    oracle->request.source.is_host_function = true;
    oracle->work.layout.launch_count = 1;
    WW_TRY(job_build_compile(oracle, &cpu));
    return job_for_host_function(&kernel->work, &oracle->own_images[0]->signature,
                                 kernel->bound->count, &oracle->work.layout, &state->guesses);
}

ww_status verification_prepare(void *verifier)
{
    verification *state = verifier;
    worker *cpu;
    if ((state->kind == ORACLE_CPU || state->kind == ORACLE_REFERENCE) &&
        status_keep(&state->oracle_build, build(state)) == WW_OK &&
        !state->context->device.device.is_host)
        status_keep(&state->oracle_build, context_cpu_worker(state->context, &cpu));
    return WW_OK;
}

/* A worker writes structs and the initial values of variables into the inputs that it is given. */
bool oracle_can_overlap(const verification *state)
{
    for (size_t i = 0; i < state->work->layout.buffer_count; i++)
        if (state->work->layout.buffers[i].field_count > 0 ||
            state->work->layout.buffers[i].keeps_initialiser)
            return false;
    return state->kind != ORACLE_BASELINE && !state->context->device.device.is_host;
}

/* Only a reference, which needs one core. A kernel on the CPU would take the checker's too. */
void verification_start(verification *state)
{
    enum { FEWEST_CORES = 4 };
    worker *cpu;
    if (state->kind == ORACLE_REFERENCE && state->oracle_build.status == WW_OK &&
        oracle_can_overlap(state) && host_thread_count() >= FEWEST_CORES &&
        context_cpu_worker(state->context, &cpu) == WW_OK)
        job_build_start(state->oracle, cpu);
}

/* A block's writes stand alone only if no other block adds to them or waits for them. */
bool oracle_can_be_sampled(const verification *state)
{
    return !state->oracle->work.images[0]->signature.traits.blocks_may_communicate &&
           !state->rules.has_folds;
}

static ww_status run_on_cpu(verification *state, worker *cpu)
{
    job_build *oracle = state->oracle;
    if (2.0 * (double)oracle->work.layout.snapshot_bytes > (double)host_memory_available_bytes())
        return FAIL(WW_ERROR_MEMORY, "the host has too little memory to run it too");
    if (layout_step_count(&oracle->work.layout) > 1)
        return trial_begin(
            cpu, &oracle->work,
            &(block_sampling){.budget_ns = (int64_t)(fmin(cpu->timeout_s, 1e8) * 1e9)},
            &oracle->run);
    block_sampling sampling = {.budget_ns =
                                   (int64_t)(fmin(cpu_budget_s, cpu->timeout_s / 2) * 1e9)};
    WW_TRY(trial_begin(cpu, &oracle->work, &sampling, &oracle->run));
    uint64_t blocks = shape_blocks(&oracle->work.layout.launches[0].shape);
    uint64_t blocks_run = oracle->run.facts.sampling.blocks_run;
    if (blocks_run == blocks)
        return WW_OK;
    if (oracle_can_be_sampled(state)) {
        oracle->block_limit = blocks_run;
        return WW_OK;
    }
    double whole_ns = oracle->run.facts.first_launch_ns / (double)blocks_run * (double)blocks;
    if (whole_ns / 1e9 > cpu->timeout_s)
        return FAIL(WW_ERROR_TIMEOUT,
                    "the CPU would need about %s, and with atomics, fences or a fold no sample of "
                    "blocks stands alone; use a smaller -n or a longer --timeout",
                    units_time(whole_ns).text);
    return job_build_run(oracle, cpu);
}

static ww_status run(verification *state)
{
    WW_TRY(status_raise(&state->oracle_build));
    findings_note_lines(&state->context->findings, text_string(&state->guesses));
    worker *cpu;
    WW_TRY(context_cpu_worker(state->context, &cpu));
    ww_status status =
        state->kind == ORACLE_CPU ? run_on_cpu(state, cpu) : job_build_run(state->oracle, cpu);
    if (status == WW_OK && trial_has_strays(&state->oracle->run))
        status = FAIL(WW_ERROR_FAULT, "the kernel wrote outside its arrays");
    if (status != WW_ERROR_FAULT && status != WW_ERROR_TIMEOUT)
        return status;
    const char *message = ww_last_error();
    if (string_starts(message, "the kernel "))
        set_error("the %s %s", state->kind == ORACLE_CPU ? "run on the CPU" : "reference",
                  message + strlen("the kernel "));
    return status;
}

ww_status oracle_run(verification *state)
{
    if (state->kind == ORACLE_NONE || state->kind == ORACLE_BASELINE || state->has_run_oracle)
        return WW_OK;
    state->has_run_oracle = true;
    ww_status status = run(state);
    if (status == WW_OK || state->kind == ORACLE_REFERENCE)
        return status;
    if (status == WW_ERROR_COMPILE || status == WW_ERROR_DEVICE)
        text_add(&state->reason, "the CPU cannot run this kernel: ");
    text_add(&state->reason, ww_last_error());
    state->kind = ORACLE_NONE;
    return WW_OK;
}
