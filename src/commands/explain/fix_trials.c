/* Building, verifying and timing the combinations of fixes that the search asks for. */
#include "commands/explain/fix_trials.h"

#include "base/thread_pool.h"
#include "check/quick_check.h"

#include <math.h>

static const sampling_plan quick_plan = {.samples = 7, .max_time_s = 0.05};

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
    if (combination_is_empty(work->batch[task].which)) {
        status_keep(&built->outcome,
                    job_build_create(&given->request, &given->work, &built->built));
        return true;
    }
    fix_changes changes;
    if (status_keep(&built->outcome,
                    fixes_apply(trials->catalogue, work->batch[task].which, &changes)) == WW_OK)
        baseline_build_variant(&trials->base->given.kernel, text_span(&changes.file.source),
                               &changes.options, &trials->context->device.device, built);
    fix_changes_free(&changes);
    return true;
}

void fix_trials_build(const fix_trials *trials, const measured_combination *batch, size_t count,
                      variant *built)
{
    parallel_for(count, build_task, &(building){trials, batch, built});
}

static ww_status run(const fix_trials *trials, variant *tried, combination which)
{
    const loaded_job *given = &trials->base->given.kernel;
    worker *runner = &trials->context->device;
    WW_TRY(status_raise(&tried->outcome));
    if (combination_is_empty(which))
        return job_build_run(tried->built, runner);
    if (!layouts_have_same_buffers(&given->work.layout, &tried->kernel.work.layout))
        return FAIL(WW_ERROR_ARGUMENT, "the length of an array depends on the launch");
    return variant_run(tried, given, runner);
}

static fidelity least_fidelity(const fix_trials *trials, combination which)
{
    if (!combination_equal(which, combination_structure(which)))
        return FIDELITY_CLOSE;
    return combination_has_rewrite(which) || trials->base->is_unsteady ? FIDELITY_ROUNDED
                                                                       : FIDELITY_IDENTICAL;
}

static bool reorders(const fix_trials *trials, combination which)
{
    if (!combination_has_rewrite(which))
        return false;
    fix_changes changes;
    bool does = fixes_apply(trials->catalogue, combination_chain(which), &changes) != WW_OK ||
                changes.file.reorders;
    fix_changes_free(&changes);
    return does;
}

static ww_status judge_and_time(fix_trials *trials, variant *tried, measured_combination *outcome)
{
    combination which = outcome->which;
    WW_TRY(run(trials, tried, which));
    trial *ran = &tried->built->run;
    fidelity output = baseline_judge(trials->base, ran, least_fidelity(trials, which));
    /* The job as given needs a time, however much its own runs differ. */
    if (output == FIDELITY_NONE && combination_is_empty(which))
        output = FIDELITY_CLOSE;
    if (output == FIDELITY_NONE)
        return FAIL(WW_ERROR_FAULT, "its output could not be shown to agree");
    sampling_plan plan = quick_plan;
    plan.clock = trials->plan.clock;
    plan.cache = trials->plan.cache;
    ww_timing timing = {0};
    ww_status status = trial_sample(&ran, 1, &plan, &timing);
    if (status == WW_OK) {
        outcome->output =
            reorders(trials, which) ? fidelity_worse(output, FIDELITY_ROUNDED) : output;
        outcome->time_ns = timing.facts.time_ns.median;
        outcome->registers = ran->facts.resources.registers;
    }
    timing_release(&timing);
    return status;
}

/* A failure of any kind only rules the combination out. */
static void try_one(fix_trials *trials, variant *tried, measured_combination *outcome)
{
    outcome->output = FIDELITY_NONE;
    outcome->time_ns = INFINITY;
    if (judge_and_time(trials, tried, outcome) == WW_OK) {
        fates_record(&trials->fates, outcome->which, FATE_NO_GAIN, "was no faster");
        return;
    }
    char words[sizeof trials->fates.words[0]];
    FORMAT(words, "failed its trial: %s", ww_last_error());
    fates_record(&trials->fates, outcome->which, FATE_FAILED_TRIAL, words);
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
            combination which = outcome->which;
            *outcome = twin->outcome;
            outcome->which = which;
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
    context_progress(trials->context, "building fixes");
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

static bool suits(void *shared, combination which, fix changed, int registers)
{
    const fix_trials *trials = shared;
    return fixes_suit(trials->catalogue, which, changed, registers);
}

/* Another shape can bring a race or a stray read that changes no output today. */
static bool shape_has_bug(fix_trials *trials, const variant *tried, combination which)
{
    if (which.forms[FIX_SHAPE] == 0)
        return false;
    combination launched =
        combination_with(combination_chain(which), FIX_SHAPE, which.forms[FIX_SHAPE]);
    FOR_EACH (const checked_shape, each, trials->checked_shapes)
        if (combination_equal(each->launched, launched))
            return each->has_bug;
    check_report report = {0};
    quick_check_several(trials->context, &(const loaded_job *){&tried->kernel}, 1, &report);
    bool has_bug = findings_have_error(&report.findings);
    findings_free(&report.findings);
    return LIST_PUSH(&trials->checked_shapes, ((checked_shape){launched, has_bug})) != WW_OK ||
           has_bug;
}

/* Builds and fills it again. The caller frees it; NULL on failure. */
static variant *build_again(const fix_trials *trials, combination which)
{
    variant *built = calloc(1, sizeof *built);
    if (!built) {
        set_error("out of host memory");
        return NULL;
    }
    fix_trials_build(trials, &(measured_combination){.which = which}, 1, built);
    if (status_raise(&built->outcome) == WW_OK &&
        variant_fill(built, &trials->base->given.kernel) == WW_OK)
        return built;
    variant_free(built);
    free(built);
    return NULL;
}

static fidelity vet(void *shared, const measured_combination *measured)
{
    fix_trials *trials = shared;
    combination which = measured->which;
    context_progress(trials->context, "verifying a fix on other inputs");
    variant *built = build_again(trials, which);
    if (!built)
        return FIDELITY_NONE;
    fidelity output =
        baseline_vet(trials->base, built->built, measured->output, least_fidelity(trials, which));
    if (output != FIDELITY_NONE && shape_has_bug(trials, built, which))
        output = FIDELITY_NONE;
    variant_free(built);
    free(built);
    return output;
}

static fidelity check_chain(fix_trials *trials, const variant *built, combination chain)
{
    quick_check quick = {0};
    built_kernel kernel = {&built->kernel.request.source, built->kernel.images[0], NULL};
    if (trials->check->original.tool) {
        context_progress(trials->context, "building a rewrite for the checker");
        quick_check_build(&quick, &built->kernel, &trials->context->device.device);
        kernel.tool = &quick.tool;
    }
    fidelity output = FIDELITY_NONE;
    fix_changes changes;
    ww_status status = fixes_apply(trials->catalogue, chain, &changes);
    if (kernel.tool && !quick.is_built)
        set_error("the checker cannot build it: %s", quick.refusal);
    else if (status == WW_OK)
        output = chain_check_run(trials->check, &kernel, &changes.file.launch);
    fix_changes_free(&changes);
    checker_free(&quick.tool);
    return output;
}

/* A chain that is wrong on the other inputs would be so in every combination. */
static fidelity verify_chain(void *shared, combination chain)
{
    fix_trials *trials = shared;
    variant *built = build_again(trials, chain);
    fidelity output = built ? check_chain(trials, built, chain) : FIDELITY_NONE;
    if (output != FIDELITY_NONE) {
        output = baseline_vet(trials->base, built->built, output, FIDELITY_ROUNDED);
        set_error("its output differs on other inputs");
    }
    if (output == FIDELITY_NONE)
        fates_record_failed_verification(&trials->fates, chain, &trials->context->findings);
    if (built)
        variant_free(built);
    free(built);
    return output;
}

/* Verifying and confirming the winners takes about as long again. */
enum { TUNING_SECONDS = 14 };

static bool is_late(void *shared)
{
    const fix_trials *trials = shared;
    return ww_host_time_ns() > trials->tune_until_ns;
}

ww_status fix_trials_begin(fix_trials *trials, double *given_ns)
{
    measured_combination given = {0};
    WW_TRY(measure_batch(trials, &given, 1));
    *given_ns = given.time_ns;
    return LIST_PUSH(&trials->search.known, given);
}

ww_status fix_trials_search(fix_trials *trials)
{
    const fix_catalogue *catalogue = trials->catalogue;
    fix_search *search = &trials->search;
    memcpy(search->form_counts, catalogue->form_counts, sizeof catalogue->form_counts);
    search->chains = catalogue->chains;
    search->chain_count = catalogue->chain_count;
    search->measure = measure_batch;
    search->suits = suits;
    search->vet = vet;
    search->verify_chain = verify_chain;
    search->context = trials;
    search->is_late = is_late;
    trials->tune_until_ns = ww_host_time_ns() + TUNING_SECONDS * 1000000000LL;
    WW_TRY(fix_search_run(search));
    if (search->was_cut_short)
        findings_note(&trials->context->findings,
                      "its trials are slow, so the fixes were not tuned to the end; a smaller size "
                      "may find better ones");
    return WW_OK;
}

void fix_trials_free(fix_trials *trials)
{
    free(trials->tried.items);
    fix_search_free(&trials->search);
    free(trials->checked_shapes.items);
}
