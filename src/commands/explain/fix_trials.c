/* Building, verifying and timing the combinations of fixes that the search asks for. */
#include "commands/explain/fix_trials.h"

#include "base/thread_pool.h"
#include "check/quick_check.h"

#include <math.h>

static const sampling_plan quick_plan = {.samples = 7, .max_time_s = 0.05};

static bool is_as_given(combination which)
{
    return combination_equal(which, (combination){0});
}

typedef struct building {
    const fix_trials *trials;
    const measured_combination *batch;
    variant *built;
} building;

/* The job as given keeps its images, but gets its own trial, whose arrays lie as a fix's do. */
static bool build_task(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const building *work = shared;
    const fix_trials *trials = work->trials;
    const job_build *given = trials->base->given.built;
    variant *built = &work->built[task];
    if (is_as_given(work->batch[task].which)) {
        status_keep(&built->outcome,
                    job_build_create(&given->request, &given->work, &built->built));
        return true;
    }
    fix_changes changes;
    text source = {0};
    if (status_keep(&built->outcome,
                    fixes_apply(&trials->catalogue, work->batch[task].which, &changes)) == WW_OK &&
        status_keep(&built->outcome, edits_apply(&changes.edits, &source)) == WW_OK)
        baseline_build_variant(trials->base, text_span(&source), &changes.options,
                               &trials->context->device.device, built);
    text_free(&source);
    fix_changes_free(&changes);
    return true;
}

void fix_trials_build(const fix_trials *trials, const measured_combination *batch, size_t count,
                      variant *built)
{
    parallel_for(count, build_task, &(building){trials, batch, built});
}

static bool runs(const fix_trials *trials, variant *tried, combination which)
{
    const loaded_job *given = &trials->base->given.kernel;
    worker *runner = &trials->context->device;
    if (tried->outcome.status != WW_OK)
        return false;
    if (is_as_given(which))
        return job_build_run(tried->built, runner) == WW_OK;
    return layouts_have_same_buffers(&given->work.layout, &tried->kernel.work.layout) &&
           variant_run(tried, given, runner) == WW_OK;
}

/* Another shape can bring a race or a stray read that changes no output today. */
static bool shape_has_bug(fix_trials *trials, const variant *tried, unsigned form)
{
    if (form > 0 && !trials->is_shape_checked[form - 1]) {
        check_report report = {0};
        quick_check_several(trials->context, &(const loaded_job *){&tried->kernel}, 1, &report);
        trials->is_shape_checked[form - 1] = true;
        trials->has_shape_bug[form - 1] = findings_have_error(&report.findings);
        findings_free(&report.findings);
    }
    return form > 0 && trials->has_shape_bug[form - 1];
}

/* A failure of any kind only rules the combination out. */
static void try_one(fix_trials *trials, variant *tried, measured_combination *outcome)
{
    combination which = outcome->which;
    outcome->output = FIDELITY_NONE;
    outcome->time_ns = INFINITY;
    if (!runs(trials, tried, which))
        return;
    bool may_round = !combination_equal(which, combination_structure(which));
    fidelity output = baseline_judge(trials->base, tried->built, may_round);
    /* The job as given needs a time, however much its own runs differ. */
    if (output == FIDELITY_NONE && is_as_given(which))
        output = FIDELITY_CLOSE;
    if (output == FIDELITY_NONE || shape_has_bug(trials, tried, which.forms[FIX_SHAPE]))
        return;
    sampling_plan plan = quick_plan;
    plan.clock = trials->plan.clock;
    plan.cache = trials->plan.cache;
    ww_timing timing = {0};
    if (trial_sample(&(trial *){&tried->built->run}, 1, &plan, &timing) == WW_OK) {
        outcome->output = output;
        outcome->time_ns = timing.facts.time_ns.median;
    }
    timing_release(&timing);
}

/* Many a fix changes nothing that the GPU sees, and needs no second trial. */
static cache_key key_of_code(const variant *built)
{
    cache_key key = {0};
    if (built->outcome.status != WW_OK)
        return key;
    const job *work = &built->built->work;
    for (byte_span rest = text_span(&work->images[0]->ptx); rest.data;) {
        byte_span line = span_take(&rest, '\n');
        if (!memmem(line.data, line.size, ".loc\t", 5))
            cache_key_add(&key, line.data, line.size);
    }
    const launch_shape *shape = &work->layout.launches[0].shape;
    cache_key_add(&key, shape->grid, sizeof shape->grid);
    cache_key_add(&key, shape->block, sizeof shape->block);
    return key;
}

static bool copy_twin(const fix_trials *trials, cache_key key, measured_combination *outcome)
{
    FOR_EACH (const tried_code, twin, trials->tried) {
        if (memcmp(&twin->key, &key, sizeof key) == 0) {
            outcome->output = twin->outcome.output;
            outcome->time_ns = twin->outcome.time_ns;
            return true;
        }
    }
    return false;
}

static ww_status measure_batch(void *shared, measured_combination *batch, size_t count)
{
    fix_trials *trials = shared;
    variant *built = calloc(count, sizeof *built);
    if (!built)
        return FAIL_MEMORY();
    fix_trials_build(trials, batch, count, built);
    ww_status status = WW_OK;
    for (size_t i = 0; i < count; i++) {
        char activity[64];
        FORMAT(activity, "trying fixes (%zu)", trials->tried.count + 1);
        context_progress(trials->context, activity);
        cache_key key = key_of_code(&built[i]);
        if (!copy_twin(trials, key, &batch[i]))
            try_one(trials, &built[i], &batch[i]);
        if (status == WW_OK)
            status = LIST_PUSH(&trials->tried, ((tried_code){key, batch[i]}));
        variant_free(&built[i]);
    }
    free(built);
    return status;
}

ww_status fix_trials_search(fix_trials *trials)
{
    const variant *given = &trials->base->given;
    fix_catalogue *catalogue = &trials->catalogue;
    *catalogue = (fix_catalogue){.source = given->kernel.request.source,
                                 .options = &given->kernel.options,
                                 .work = &given->kernel.work,
                                 .device = &trials->context->device.device,
                                 .registers = given->built->run.facts.resources.registers};
    catalogue->source.contents = text_span(&given->kernel.original);
    catalogue->has_own_launch = capture_is_from_main(given->kernel.captured);
    fixes_find(catalogue);
    if (!catalogue->slice.entry && !given->kernel.is_compiled)
        findings_note(&trials->context->findings,
                      "the kernel's own text is not in %s, so no edit was tried",
                      given->kernel.path);
    trials->search = (fix_search){.measure = measure_batch, .context = trials};
    memcpy(trials->search.form_counts, catalogue->form_counts, sizeof catalogue->form_counts);
    return fix_search_run(&trials->search);
}

void fix_trials_free(fix_trials *trials)
{
    free(trials->tried.items);
    fix_search_free(&trials->search);
    fixes_free(&trials->catalogue);
}
