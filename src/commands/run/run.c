/* `run`: launch a kernel once, check it, and time it. */
#include "base/thread_pool.h"
#include "check/quick_check.h"
#include "commands/launch_findings.h"
#include "commands/page/page_data.h"
#include "commands/run/outputs.h"
#include "commands/sweep.h"
#include "load/sizes.h"
#include "verify/verify.h"

#include <math.h>

static const double reference_time_s = 0.1;

typedef struct run_state {
    command_context *context;
    loaded_job kernel;
    sampling_plan plan;
    launch_costs costs;
    verification *check;
    quick_check quick;
    job_build *tested;
    ww_timing timing;
    ww_status launch_status;
    text launch_error; /* a message belongs to the thread that failed */
} run_state;

/* Everything that the user's words can get wrong is found here, before anything runs. */
static ww_status prepare(run_state *state, const settings *typed)
{
    command_context *context = state->context;
    loaded_job *kernel = &state->kernel;
    const char *path;
    WW_TRY(loaded_job_path(typed, &path));
    WW_TRY(loaded_job_read(path, typed, kernel));
    WW_TRY(context_choose_device(context, &kernel->words));
    context_progress(context, "compiling");
    WW_TRY(quick_check_build(&state->quick, kernel, &context->device.device));
    WW_TRY(loaded_job_read_timing(kernel, &context->device, &state->plan));
    WW_TRY(costs_read(kernel, &state->costs));
    WW_TRY(outputs_check_requests(kernel));
    WW_TRY(verification_create(context, kernel, NULL, &state->check));
    loaded_job_describe(kernel, context->result);
    if (context->device.device.is_host &&
        (kernel->nvrtc_options.count > 0 || kernel->request.fast_math))
        result_note(context->result, "--fast-math and --compile-option change nothing on the CPU");
    return WW_OK;
}

static ww_status launch_first(run_state *state)
{
    worker *runner = &state->context->device;
    WW_TRY(loaded_job_make_build(&state->kernel, &runner->device, &state->tested));
    WW_TRY(loaded_job_fill(&state->kernel));
    return job_build_run(state->tested, runner);
}

static bool launch_or_prepare_check(void *shared, size_t task, size_t thread)
{
    (void)thread;
    run_state *state = shared;
    if (task == 0) {
        state->launch_status = loaded_job_advise_on_fault(&state->kernel, launch_first(state));
        text_add(&state->launch_error, ww_last_error());
    } else {
        verification_prepare(state->check);
    }
    return true;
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

static ww_status time_reference(run_state *state)
{
    sampling_plan plan = {WW_CLOCK_HOST, state->plan.cache, 0, reference_time_s, true, 0};
    trial *reference = &state->check->oracle->run;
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
                             result_string(state->check->rules.reference), "time",
                             describe_timing(&timing), "speedup",
                             result_figure(host_ns / kernel_ns), "speedup_with_copies",
                             result_figure(host_ns / (kernel_ns + copies_ns))));
    }
    timing_release(&timing);
    return status;
}

static ww_status check_and_time(run_state *state)
{
    command_context *context = state->context;
    trial *timed = &state->tested->run;
    json_t *described;
    context_progress(context, "checking the result");
    WW_TRY(
        legacy_verification_judge(state->check, &state->kernel, state->tested, NULL, &described));
    if (result_has_failed(context->result))
        check_withhold_pass(described);
    result_set(context->result, "check", described);
    costs_get_ceilings(&state->costs, context);
    context_progress(context, "timing");
    if (settings_find(&state->kernel.words, OPTION_CLOCKS))
        WW_TRY(compare_clocks(state));
    WW_TRY(trial_sample(&timed, 1, &state->plan, &state->timing));
    result_note_lines(context->result, state->timing.facts.warnings);
    launch_findings_add(&state->kernel, timed, state->timing.facts.time_ns.median, &state->costs,
                        context->result);
    if (settings_find(&state->kernel.words, OPTION_BLOCK_CLOCKS))
        launch_findings_add_block_clocks(context, &state->tested->work);
    return state->check->kind == ORACLE_REFERENCE ? time_reference(state) : WW_OK;
}

static void describe_times(run_state *state, double startup_ns)
{
    const trial *timed = &state->tested->run;
    double median_ns = state->timing.samples_ns.count ? state->timing.facts.time_ns.median : NAN;
    json_t *phases = json_object();
    result_set(phases, "startup", result_figure(startup_ns));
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

static ww_status run(run_state *state, const settings *typed)
{
    command_context *context = state->context;
    WW_TRY(prepare(state, typed));
    context_progress(context, "running once");
    parallel_for(2, launch_or_prepare_check, state);
    bool has_run = state->launch_status == WW_OK || state->launch_status == WW_ERROR_FAULT;
    bool has_strays =
        has_run && legacy_quick_check_run(&state->quick, context, &state->kernel, false);
    if (state->launch_status != WW_OK)
        WW_TRY(legacy_quick_check_judge_failure(context->result, state->launch_status,
                                                text_string(&state->launch_error)));

    trial *first = &state->tested->run;
    if (state->launch_status != WW_OK)
        first->facts = (trial_facts){.resources = {-1, -1, -1, -1},
                                     .resident_blocks = -1,
                                     .load_ns = NAN,
                                     .allocate_ns = NAN};
    double startup_ns = context->device.startup_ns;
    outputs_describe(&state->kernel, first, context->result);
    page_data_add_arrays(&state->kernel, first, context->result);
    costs_count(&state->costs, first);
    has_strays |= trial_has_strays(first);
    if (has_strays)
        result_set(context->result, "check", describe_unchecked("the kernel goes out of bounds"));
    else
        WW_TRY(check_and_time(state));
    describe_times(state, startup_ns);
    if (has_strays || !settings_find(&state->kernel.words, OPTION_SAVE))
        return WW_OK;
    context->is_complete = true;
    return outputs_save(&state->kernel, first);
}

static ww_status run_once(command_context *context, const settings *typed)
{
    run_state *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->context = context;
    ww_status status = run(state, typed);
    timing_release(&state->timing);
    text_free(&state->launch_error);
    checker_free(&state->quick.tool);
    verification_free(state->check);
    job_build_free(state->tested);
    loaded_job_free(&state->kernel);
    free(state);
    return status;
}

ww_status workflow_run(const workflow_host *host, const settings *typed, json_t **result)
{
    return sweep_or_once(host, "run", run_once, typed, result);
}
