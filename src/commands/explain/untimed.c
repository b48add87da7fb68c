/* With no GPU: each chain is counted, the time model picks, and the CPU verifies the pick. */
#include "commands/explain/untimed.h"

#include "commands/explain/baseline.h"

#include <math.h>

/* The model is rough, so only a clear gain counts: in the estimate, or, where a launch is too small
 * for that to move, in the work that the counts stand for. */
static const double clear_gain = 1.1;
static const double clear_saving = 1.25;
static const double slight_loss = 1.05;

/* Of single lanes, that the CPU runs in a moment. */
static const double few_instructions = 2e8;

typedef struct candidate {
    fix_changes changes;
    loaded_job kernel; /* read, with the given job in place of its own */
    quick_check quick;
    launch_counts counts;
    kept_status outcome;
    bool is_verified;
    fidelity output; /* the best that it may have */
} candidate;

typedef struct choosing {
    const untimed_job *asked;
    size_set sizes; /* of the counts */
    size_t count;
    candidate *candidates; /* the job as given, and then the chains */
    kernel_image *original_image;
    rewrite_fates fates;
} choosing;

static const launch_counts *counts_of(const choosing *state, const candidate *each)
{
    bool is_known = each == state->candidates && state->sizes == SIZES_GIVEN;
    return is_known ? &state->asked->known->counts : &each->counts;
}

static ww_status build_for_checker(const untimed_job *asked, combination chain, candidate *each)
{
    WW_TRY(fixes_apply(asked->catalogue, chain, &each->changes));
    each->output = each->changes.file.reorders ? FIDELITY_ROUNDED : FIDELITY_IDENTICAL;
    WW_TRY(loaded_job_derive(asked->given, text_span(&each->changes.file.source),
                             &(command_request){0}, &each->kernel));
    each->kernel.work = asked->given->work;
    quick_check_build(&each->quick, &each->kernel, asked->target);
    return each->quick.is_built ? WW_OK : FAIL(WW_ERROR_COMPILE, "%s", each->quick.refusal);
}

static ww_status build_and_count(const choosing *state, size_t place)
{
    const untimed_job *asked = state->asked;
    candidate *each = &state->candidates[place];
    WW_TRY(status_raise(&each->outcome));
    if (!each->quick.is_built)
        WW_TRY(build_for_checker(
            asked, place ? asked->catalogue->chains[place - 1] : (combination){0}, each));
    job *work = &each->kernel.work;
    other_sizes_make(&asked->catalogue->subject, state->sizes, true, true, work);
    if (each->changes.file.launch.is_set)
        WW_TRY(launch_formula_evaluate(&each->changes.file.launch, work,
                                       &work->layout.launches[0].shape));
    launch_counts_free(&each->counts);
    diagnosis_count(&each->quick, asked->context, &each->kernel, &each->counts);
    return launch_counts_exist(&each->counts) ? WW_OK
                                              : FAIL(WW_ERROR_FAULT, "%s", each->counts.absence);
}

static bool count_task(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const choosing *state = shared;
    if (task > 0 || state->sizes != SIZES_GIVEN)
        status_keep(&state->candidates[task].outcome, build_and_count(state, task));
    return true;
}

/* Sums that were cut short cannot be compared, so then all are counted at lower sizes. */
static void count_all(choosing *state)
{
    context_progress(state->asked->context, "counting its rewrites");
    bool is_partial = state->asked->known->counts.is_partial;
    state->sizes = SIZES_GIVEN;
    if (!is_partial)
        parallel_for(state->count, count_task, state);
    for (size_t i = 0; i < state->count; i++)
        is_partial |= state->candidates[i].counts.is_partial;
    if (!is_partial)
        return;
    state->sizes = SIZES_COUNTABLE;
    parallel_for(state->count, count_task, state);
}

static bool is_counted(const choosing *state, const candidate *each)
{
    return each->outcome.status == WW_OK && !counts_of(state, each)->is_partial;
}

static double busy_ns(const choosing *state, const candidate *each)
{
    part_times times = time_of_launch(counts_of(state, each), &nominal_card);
    return part_times_total(&times);
}

/* At lowered sizes the launch says nothing of how well the given one would fill a card. */
static double estimate_ns(const choosing *state, const candidate *each)
{
    return state->sizes == SIZES_GIVEN ? estimate_kernel_ns(counts_of(state, each), &nominal_card)
                                       : busy_ns(state, each);
}

static bool is_clearly_better(const choosing *state, const candidate *each, const candidate *other)
{
    double gain = estimate_ns(state, other) / estimate_ns(state, each);
    return gain >= clear_gain || (gain * slight_loss >= 1 &&
                                  busy_ns(state, other) >= clear_saving * busy_ns(state, each));
}

/* It must beat the job as given, and every chain that has only some of its rewrites. */
static bool earns_its_place(const choosing *state, const candidate *each)
{
    unsigned kinds = combination_kinds(each->changes.chosen);
    bool earns = is_counted(state, each) && is_counted(state, state->candidates);
    for (const candidate *other = state->candidates;
         earns && other < state->candidates + state->count; other++)
        if (other != each && (combination_kinds(other->changes.chosen) & ~kinds) == 0 &&
            is_counted(state, other))
            earns = is_clearly_better(state, each, other);
    return earns;
}

typedef struct final_builds {
    choosing *state;
    const candidate *chosen;
    kernel_image *image;
    variant for_target; /* which shows that the GPU's compiler takes it, and its options bind */
    kept_status outcomes[2];
} final_builds;

/* Where the host would fuse a multiply and an add says nothing of where a GPU does. */
static ww_status compile_for_cpu(const untimed_job *asked, compile_request request,
                                 kernel_image **image)
{
    request.architecture = asked->target->architecture;
    request.is_unfused = true;
    return *image ? WW_OK : image_compile(&asked->context->device.device, &request, image);
}

static bool build_task(void *shared, size_t task, size_t thread)
{
    (void)thread;
    final_builds *builds = shared;
    const untimed_job *asked = builds->state->asked;
    const candidate *chosen = builds->chosen;
    if (task == 0)
        status_keep(&builds->outcomes[0],
                    compile_for_cpu(asked, chosen->kernel.request, &builds->image));
    else if (task == 1)
        status_keep(&builds->outcomes[1],
                    compile_for_cpu(asked, asked->given->request, &builds->state->original_image));
    else
        baseline_build_variant(asked->given, text_span(&chosen->changes.file.source),
                               &chosen->changes.options, asked->target, &builds->for_target);
    return true;
}

static ww_status verify(choosing *state, candidate *chosen)
{
    chain_check *check = state->asked->check;
    final_builds *builds = calloc(1, sizeof *builds);
    if (!builds)
        return FAIL_MEMORY();
    builds->state = state;
    builds->chosen = chosen;
    parallel_for(state->asked->target->architecture > 0 ? 3 : 2, build_task, builds);
    check->original.image = state->original_image;
    built_kernel kernel = {&chosen->kernel.request.source, builds->image, &chosen->quick.tool};
    bool is_built = status_raise(&builds->outcomes[0]) == WW_OK &&
                    status_raise(&builds->outcomes[1]) == WW_OK &&
                    status_raise(&builds->for_target.outcome) == WW_OK;
    chosen->is_verified = true;
    chosen->output = fidelity_worse(
        chosen->output,
        is_built ? chain_check_run(check, &kernel, &chosen->changes.file.launch) : FIDELITY_NONE);
    if (chosen->output == FIDELITY_NONE)
        fates_record_failed_verification(&state->fates, chosen->changes.chosen,
                                         &state->asked->context->findings);
    for (size_t i = 0; i < COUNT_OF(builds->outcomes); i++)
        status_free(&builds->outcomes[i]);
    variant_free(&builds->for_target);
    image_free(builds->image);
    free(builds);
    return WW_OK;
}

/* The best chain that clearly beats *chosen and has the fidelity takes its place. */
static ww_status choose(choosing *state, fidelity wanted, candidate **chosen)
{
    for (;;) {
        candidate *best = NULL;
        for (candidate *each = state->candidates + 1; each < state->candidates + state->count;
             each++)
            if (each->output >= wanted && earns_its_place(state, each) &&
                is_clearly_better(state, each, *chosen) &&
                (!best || estimate_ns(state, each) + busy_ns(state, each) <
                              estimate_ns(state, best) + busy_ns(state, best)))
                best = each;
        if (!best || best->is_verified) {
            *chosen = best ? best : *chosen;
            return WW_OK;
        }
        WW_TRY(verify(state, best));
    }
}

static void record_fates(choosing *state)
{
    for (size_t i = 1; i < state->count; i++) {
        const candidate *each = &state->candidates[i];
        char words[sizeof state->fates.words[0]];
        FORMAT(words, "could not be counted: %s",
               each->outcome.status == WW_OK ? "it is too long" : status_message(&each->outcome));
        bool was_counted = is_counted(state, each) && is_counted(state, state->candidates);
        fates_record(&state->fates, state->asked->catalogue->chains[i - 1],
                     was_counted ? FATE_NO_GAIN : FATE_FAILED_TRIAL,
                     was_counted ? "did not clearly lower the counts" : words);
    }
}

static void describe(const choosing *state, candidate *const winners[2])
{
    const untimed_job *asked = state->asked;
    command_context *context = asked->context;
    offers made = {.catalogue = asked->catalogue,
                   .known = asked->known,
                   .identical = winners[0]->changes.chosen,
                   .fastest = winners[1]->changes.chosen};
    for (size_t i = 0; i < COUNT_OF(made.recounts); i++)
        made.recounts[i] =
            recount_compare(asked->known, winners[i]->changes.chosen,
                            counts_of(state, state->candidates), &winners[i]->counts);
    result_set(context->result, "identical",
               offers_describe(&made, made.identical, &context->findings));
    result_set(context->result, "fastest",
               offers_describe(&made, made.fastest, &context->findings));
    FOR_EACH (const finding, found, context->findings)
        offers_answer(&made, &state->fates, found);
    if (state->sizes == SIZES_GIVEN || combination_is_empty(made.fastest))
        return;
    text sizes = {0};
    other_sizes_describe(&asked->catalogue->subject, &winners[1]->kernel.work, &sizes);
    findings_note(&context->findings,
                  "the counts before and after are for %s, since the job is too long to count",
                  text_string(&sizes));
    text_free(&sizes);
}

ww_status untimed_choose(const untimed_job *asked, combination *identical, combination *fastest)
{
    const launch_counts *counts = &asked->known->counts;
    choosing state = {
        .asked = asked, .sizes = SIZES_GIVEN, .count = 1 + asked->catalogue->chain_count};
    state.candidates = calloc(state.count, sizeof *state.candidates);
    if (!state.candidates)
        return FAIL_MEMORY();
    asked->check->tries_given_job =
        !counts->is_partial && counts->work.instructions.lanes <= few_instructions;
    if (state.count > 1)
        count_all(&state);
    record_fates(&state);
    candidate *winners[2] = {state.candidates};
    ww_status status = choose(&state, FIDELITY_IDENTICAL, &winners[0]);
    winners[1] = winners[0];
    if (status == WW_OK)
        status = choose(&state, FIDELITY_ROUNDED, &winners[1]);
    if (status == WW_OK)
        describe(&state, winners);
    *identical = winners[0]->changes.chosen;
    *fastest = winners[1]->changes.chosen;
    for (candidate *each = state.candidates; each < state.candidates + state.count; each++) {
        fix_changes_free(&each->changes);
        loaded_job_free(&each->kernel);
        checker_free(&each->quick.tool);
        launch_counts_free(&each->counts);
        status_free(&each->outcome);
    }
    image_free(state.original_image);
    free(state.candidates);
    return status;
}
