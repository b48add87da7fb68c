/* Building and running what a kernel is checked against: the CPU, or a host reference. */
#include "base/thread_pool.h"
#include "base/units.h"
#include "verify/verify.h"

#include <math.h>
#include <string.h>

static const double cpu_budget_s = 2;

static ww_status build(verification *check)
{
    const loaded_job *checked = check->checked;
    device_info cpu;
    WW_TRY(device_find("cpu", &cpu, NULL));
    WW_TRY(job_build_create(&checked->request, &checked->work, &check->oracle));
    job_build *oracle = check->oracle;
    oracle->request.architecture = check->context->device.device.architecture;
    if (check->kind == ORACLE_CPU)
        return job_build_compile(oracle, &cpu);
    oracle->request.source.name = check->rules.reference;
    oracle->request.source.is_host_function = true;
    oracle->work.layout.launch_count = 1;
    WW_TRY(job_build_compile(oracle, &cpu));
    return job_for_host_function(&checked->work, &oracle->own_images[0]->signature,
                                 checked->bound->count, &oracle->work.layout, &check->guesses);
}

static ww_status build_and_start_worker(verification *check)
{
    WW_TRY(build(check));
    worker *cpu;
    return check->context->device.device.is_host ? WW_OK : context_cpu_worker(check->context, &cpu);
}

void verification_prepare(verification *check)
{
    if (check->kind == ORACLE_NONE || check->kind == ORACLE_BASELINE)
        return;
    check->oracle_status = build_and_start_worker(check);
    if (check->oracle_status != WW_OK)
        text_add(&check->reason, ww_last_error());
}

/* A worker writes structs and the initial values of variables into the inputs that it is given. */
bool oracle_can_overlap(const verification *check)
{
    for (size_t i = 0; i < check->work->layout.buffer_count; i++)
        if (check->work->layout.buffers[i].field_count > 0 ||
            check->work->layout.buffers[i].keeps_initialiser)
            return false;
    return check->kind != ORACLE_BASELINE && !check->context->device.device.is_host;
}

/* Only a reference, which takes one core: the checker and a kernel on the CPU run against the
 * clock. */
void verification_start(verification *check)
{
    enum { FEWEST_CORES = 4 };
    worker *cpu;
    if (check->kind == ORACLE_REFERENCE && check->oracle_status == WW_OK &&
        oracle_can_overlap(check) && host_thread_count() >= FEWEST_CORES &&
        context_cpu_worker(check->context, &cpu) == WW_OK)
        job_build_start(check->oracle, cpu);
}

/* A block's writes stand alone only if no other block adds to them or waits for them. */
bool oracle_can_be_sampled(const verification *check)
{
    return !check->oracle->work.images[0]->signature.traits.blocks_may_communicate &&
           !check->rules.has_folds;
}

static ww_status run_on_cpu(verification *check, worker *cpu)
{
    job_build *oracle = check->oracle;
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
    if (oracle_can_be_sampled(check)) {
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

static ww_status run(verification *check)
{
    if (check->oracle_status != WW_OK)
        return FAIL(check->oracle_status, "%s", text_string(&check->reason));
    findings_note_lines(&check->context->findings, text_string(&check->guesses));
    worker *cpu;
    WW_TRY(context_cpu_worker(check->context, &cpu));
    ww_status status =
        check->kind == ORACLE_CPU ? run_on_cpu(check, cpu) : job_build_run(check->oracle, cpu);
    if (status == WW_OK && trial_has_strays(&check->oracle->run))
        status = FAIL(WW_ERROR_FAULT, "the kernel wrote outside its arrays");
    if (status != WW_ERROR_FAULT && status != WW_ERROR_TIMEOUT)
        return status;
    const char *message = ww_last_error();
    if (string_starts(message, "the kernel "))
        set_error("the %s %s", check->kind == ORACLE_CPU ? "run on the CPU" : "reference",
                  message + strlen("the kernel "));
    return status;
}

ww_status oracle_run(verification *check)
{
    if (check->kind == ORACLE_NONE || check->kind == ORACLE_BASELINE || check->has_run_oracle)
        return WW_OK;
    check->has_run_oracle = true;
    ww_status status = run(check);
    if (status == WW_OK || check->kind == ORACLE_REFERENCE)
        return status;
    text_clear(&check->reason);
    if (status == WW_ERROR_COMPILE || status == WW_ERROR_DEVICE)
        text_add(&check->reason, "the CPU cannot run this kernel: ");
    text_add(&check->reason, ww_last_error());
    check->kind = ORACLE_NONE;
    return WW_OK;
}
