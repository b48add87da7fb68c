/* `run`: launch a kernel once, check it for bugs, verify its outputs, and time it. */
#include "advice/first_cause.h"
#include "commands/commands.h"
#include "commands/counts.h"
#include "commands/page/page_data.h"
#include "commands/parts.h"
#include "commands/run/outputs.h"
#include "commands/run/stamped_launch.h"
#include "commands/steps.h"
#include "load/compile_and_bind.h"
#include "load/length_advice.h"
#include "verify/verify.h"

#include <math.h>

static const double reference_time_s = 0.1;

/* It takes about as long as the quick check at most. */
static const count_budget brief_budget = {
    .blocks = 32, .launch_events = 2 << 20, .block_events = 1 << 19, .warp_events = 1 << 20};

typedef struct run_state {
    command_context *context;
    loaded_job kernel;
    sampling_plan plan;
    launch_costs costs;
    verification *verifier;
    background_step oracle_build;
    quick_check quick;
    launch_counts counts;
    job_build *tested;
    kept_status launched;
    double startup_ns; /* of the worker that made the first launch */
    bool is_out_of_bounds;
    verification_outcome outcome;
    ww_timing timing;
} run_state;

/* The last that the options can get wrong is found here, before anything runs. */
static ww_status plan_measurements(run_state *state)
{
    loaded_job *kernel = &state->kernel;
    WW_TRY(loaded_job_read_timing(kernel, &state->context->device, &state->plan));
    WW_TRY(costs_read(kernel, &state->costs));
    WW_TRY(outputs_check_requests(kernel));
    return verification_create(state->context, kernel, NULL, &state->verifier);
}

static void describe_job(run_state *state)
{
    const loaded_job *kernel = &state->kernel;
    step_describe(state->context, kernel);
    if (state->context->device.device.is_host &&
        (kernel->nvrtc_options.count > 0 || kernel->request.fast_math))
        findings_note(&state->context->findings,
                      "--fast-math and --compile-option change nothing on the CPU");
}

/* A failure is kept, since the checker may yet find its cause. */
static void launch(run_state *state)
{
    worker *runner = &state->context->device;
    ww_status status = job_build_run(state->tested, runner);
    status_keep(&state->launched, loaded_job_advise_on_fault(&state->kernel, status));
    state->startup_ns = runner->startup_ns;
    if (status != WW_OK)
        state->tested->run.facts = (trial_facts){.resources = {-1, -1, -1, -1},
                                                 .resident_blocks = -1,
                                                 .load_ns = NAN,
                                                 .allocate_ns = NAN};
}

/* Fails as the launch did, unless the findings say all there is to say. */
static ww_status check_for_bugs(run_state *state)
{
    command_context *context = state->context;
    if (state->launched.status == WW_OK || state->launched.status == WW_ERROR_FAULT)
        state->is_out_of_bounds = quick_check_run(&state->quick, context, &state->kernel);
    if (state->launched.status != WW_OK)
        WW_TRY(quick_check_judge_failure(&context->findings, status_raise(&state->launched)));
    state->is_out_of_bounds |= trial_has_strays(&state->tested->run);
    return WW_OK;
}

/* Timing launches it again, so this cannot wait. */
static void describe_first_launch(run_state *state)
{
    trial *first = &state->tested->run;
    outputs_describe(state->context, &state->kernel, first);
    page_data_add_arrays(&state->kernel, first, state->context->result);
    if (!state->is_out_of_bounds)
        quick_check_count(&state->quick, state->context, &state->kernel, brief_budget,
                          &state->counts);
    costs_count(&state->costs, first, launch_counts_distinct_bytes(&state->counts));
}

static ww_status verify(run_state *state)
{
    command_context *context = state->context;
    context_progress(context, "checking the result");
    WW_TRY(
        verification_judge(state->verifier, &state->kernel, state->tested, NULL, &state->outcome));
    if (context_has_failed(context))
        outcome_withhold_pass(&state->outcome);
    outcome_report(&state->outcome, context);
    return WW_OK;
}

/* CUPTI is last, because it slows launches from then on. */
static ww_status compare_clocks(run_state *state)
{
    static const ww_clock clocks[] = {WW_CLOCK_HOST, WW_CLOCK_EVENTS, WW_CLOCK_CUPTI};
    json_t *rows = json_array();
    result_set(state->context->result, "clocks", rows);
    trial *timed = &state->tested->run;
    for (size_t i = 0; i < 2 * COUNT_OF(clocks); i++) {
        sampling_plan plan = state->plan;
        plan.clock = clocks[i / 2];
        plan.cache = i % 2 ? WW_CACHE_COLD : WW_CACHE_WARM;
        ww_timing timing = {0};
        ww_status status = WW_OK;
        if (plan.clock == WW_CLOCK_HOST || !timed->runner->device.is_host)
            status = trial_sample(&timed, 1, &plan, &timing);
        bool is_known = timing.samples_ns.count > 0 && timing.facts.clock == plan.clock;
        json_array_append_new(
            rows, json_pack("{s:s, s:s, s:o}", "clock", clock_name(plan.clock), "cache",
                            cache_name(plan.cache), "median_ns",
                            result_figure(is_known ? timing.facts.time_ns.median : NAN)));
        timing_release(&timing);
        WW_TRY(status);
    }
    return WW_OK;
}

static ww_status time_kernel(run_state *state)
{
    command_context *context = state->context;
    trial *timed = &state->tested->run;
    costs_get_ceilings(&state->costs, context);
    context_progress(context, "timing");
    if (state->kernel.options.shows_clocks)
        WW_TRY(compare_clocks(state));
    WW_TRY(trial_sample(&timed, 1, &state->plan, &state->timing));
    findings_note_lines(&context->findings, state->timing.facts.warnings);
    return WW_OK;
}

/* A CPU's time says nothing of what is at stake on a GPU. */
static void advise(run_state *state)
{
    command_context *context = state->context;
    double median_ns = state->timing.facts.time_ns.median;
    card_figures card = card_of(context, &state->costs);
    counted_kernel counted = {&state->counts, &state->kernel.request.source, NULL,
                              card.name ? NAN : median_ns};
    if (launch_counts_exist(&state->counts))
        first_cause_add(counted, text_span(&state->quick.tool.images[0]->binary), &card,
                        &context->findings);
    step_advise(context, &state->kernel, &state->tested->run, median_ns, &state->costs,
                &state->counts);
}

static ww_status time_reference(run_state *state)
{
    if (state->verifier->kind != ORACLE_REFERENCE)
        return WW_OK;
    sampling_plan plan = {WW_CLOCK_HOST, state->plan.cache, 0, reference_time_s, true, 0};
    trial *reference = &state->verifier->oracle->run;
    ww_timing timing = {0};
    context_progress(state->context, "timing the reference");
    ww_status status = trial_sample(&reference, 1, &plan, &timing);
    if (status == WW_OK) {
        double host_ns = timing.facts.time_ns.median;
        double kernel_ns = state->timing.facts.time_ns.median;
        double copies_ns = state->costs.upload_ns + state->costs.download_ns;
        if (state->context->device.device.is_host)
            copies_ns = NAN;
        result_set(state->context->result, "reference",
                   json_pack("{s:o, s:o, s:o, s:o}", "name",
                             result_string(state->verifier->rules.reference), "time",
                             describe_timing(&timing), "speedup",
                             result_figure(host_ns / kernel_ns), "speedup_with_copies",
                             result_figure(host_ns / (kernel_ns + copies_ns))));
    }
    timing_release(&timing);
    return status;
}

static json_t *known_count(int count)
{
    return count < 0 ? json_null() : json_integer(count);
}

static json_t *describe_resources(const trial *finished)
{
    const trial_facts *facts = &finished->facts;
    return json_pack("{s:o, s:o, s:o, s:o}", "registers", known_count(facts->resources.registers),
                     "static_shared_bytes", known_count(facts->resources.static_shared_bytes),
                     "local_bytes", known_count(facts->resources.local_bytes), "occupancy",
                     result_figure(trial_occupancy(finished)));
}

static void describe_times(run_state *state)
{
    const trial *timed = &state->tested->run;
    double median_ns = state->timing.samples_ns.count ? state->timing.facts.time_ns.median : NAN;
    json_t *phases = json_object();
    result_set(phases, "startup", result_figure(state->startup_ns));
    result_set(phases, "compile", result_figure(state->kernel.compile_ns + timed->facts.load_ns));
    result_set(phases, "allocate", result_figure(timed->facts.allocate_ns));
    result_set(phases, "upload", result_figure(state->costs.upload_ns));
    result_set(phases, "kernel", result_figure(median_ns));
    result_set(phases, "download", result_figure(state->costs.download_ns));

    json_t *result = state->context->result;
    result_set(result, "time", describe_timing(&state->timing));
    result_set(result, "phases_ns", phases);
    result_set(result, "compile_cached", json_boolean(timed->work->images[0]->was_cached));
    result_set(result, "resources", describe_resources(timed));
    costs_describe_rates(&state->costs, median_ns, state->context);
}

static ww_status run(run_state *state, const command_request *typed)
{
    command_context *context = state->context;
    const device_info *device = &context->device.device;
    loaded_job *kernel = &state->kernel;

    WW_TRY(step_load_launch(context, typed, kernel));
    WW_TRY(context_choose_device(context, &kernel->options));
    context_progress(context, "compiling");
    WW_TRY(step_build(kernel, device, &state->quick));
    WW_TRY(plan_measurements(state));
    describe_job(state);

    context_progress(context, "running once");
    background_start(&state->oracle_build, verification_prepare, state->verifier);
    WW_TRY(loaded_job_make_build(kernel, device, &state->tested));
    WW_TRY(loaded_job_fill(kernel));
    launch(state);
    background_join(&state->oracle_build);
    if (state->launched.status == WW_OK)
        verification_start(state->verifier);

    WW_TRY(check_for_bugs(state));
    describe_first_launch(state);
    if (state->is_out_of_bounds) {
        outcome_set(&state->outcome, VERDICT_UNCHECKED, "the kernel goes out of bounds");
        outcome_report(&state->outcome, context);
        describe_times(state);
        return WW_OK;
    }

    WW_TRY(verify(state));
    WW_TRY(time_kernel(state));
    advise(state);
    if (kernel->options.shows_block_clocks)
        stamped_launch_measure(context, kernel, &state->tested->work);
    WW_TRY(time_reference(state));
    describe_times(state);
    return outputs_save(context, kernel, &state->tested->run);
}

static ww_status run_once(command_context *context, const command_request *typed)
{
    run_state *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    ww_status status = run(state, typed);
    background_join(&state->oracle_build);
    timing_release(&state->timing);
    outcome_free(&state->outcome);
    status_free(&state->launched);
    launch_counts_free(&state->counts);
    checker_free(&state->quick.tool);
    verification_free(state->verifier);
    job_build_free(state->tested);
    loaded_job_free(&state->kernel);
    free(state);
    return status;
}

const workflow run_workflow = {"run", run_once};
