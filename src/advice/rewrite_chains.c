/* Finding the chains of rewrites, depth first. */
#include "advice/rewrite_chains.h"

#include "advice/time_model.h"

static bool is_called_for(const fix_catalogue *catalogue, const rewrite_info *row)
{
    if (!row->needs_cause || !launch_counts_exist(catalogue->counts))
        return true;
    FOR_EACH (const finding, found, *catalogue->findings)
        if (string_is_any(found->rule, row->rules))
            return true;
    return false;
}

/* Returns the first form that suits, having made it in *file; or 0. */
static unsigned make_first_form(fix_catalogue *catalogue, rewrite_kind kind, rewritten *file)
{
    rewrite_outcome *furthest = &catalogue->outcomes[kind];
    for (unsigned form = 1; form <= rewrite_table[kind].form_count; form++) {
        rewrite_outcome outcome = rewrite_apply(&catalogue->subject, kind, form, file);
        if (outcome.verdict > furthest->verdict || !furthest->words[0])
            *furthest = outcome;
        if (outcome.verdict == REWRITE_MADE)
            return form;
    }
    return 0;
}

/* A kernel that was launched on a part of its work might do all of it once it is rewritten. */
static bool leaves_work_undone(const fix_catalogue *catalogue)
{
    return catalogue->subject.covering.is_set && !catalogue->is_covered &&
           !catalogue->work->images[0]->signature.traits.reads_grid_size;
}

/* The later kinds go first, so that a kind is tried on the original before any other text. */
static void extend(fix_catalogue *catalogue, combination chain, const rewritten *file,
                   rewrite_kind first)
{
    for (rewrite_kind kind = REWRITE_COUNT; kind-- > first;) {
        if (catalogue->chain_count == MOST_CHAINS ||
            !is_called_for(catalogue, &rewrite_table[kind]))
            continue;
        rewritten next = {.launch = file->launch, .reorders = file->reorders};
        text_append(&next.source, file->source.data, file->source.size);
        unsigned form = next.source.failed ? 0 : make_first_form(catalogue, kind, &next);
        if (form > 0 && next.launch.is_set && leaves_work_undone(catalogue)) {
            catalogue->outcomes[kind] =
                (rewrite_outcome){REWRITE_DECLINED, "the launch covers only a part of the work", 0};
        } else if (form > 0) {
            combination longer = combination_with(chain, (fix)kind, form);
            catalogue->chains[catalogue->chain_count++] = longer;
            catalogue->form_counts[kind] = rewrite_table[kind].form_count;
            extend(catalogue, longer, &next, kind + 1);
        }
        text_free(&next.source);
    }
}

static bool given_grid_covers(const fix_catalogue *catalogue)
{
    const launch_shape *given = &catalogue->work->layout.launches[0].shape;
    const launch_formula *covering = &catalogue->subject.covering;
    launch_shape needed;
    bool covers =
        covering->is_set && launch_formula_evaluate(covering, catalogue->work, &needed) == WW_OK;
    for (int axis = 0; covers && axis < 3; axis++)
        covers = given->grid[axis] >= needed.grid[axis];
    return covers;
}

void rewrite_chains_find(fix_catalogue *catalogue)
{
    const device_info *device = catalogue->device;
    rewrite_subject *subject = &catalogue->subject;
    *subject =
        (rewrite_subject){.source = catalogue->source,
                          .work = catalogue->work,
                          .counts = catalogue->counts,
                          .multiprocessors = device->is_host ? (int)nominal_card.multiprocessors
                                                             : device->multiprocessors};
    /* Macros and constants have the values that --set gives, but the original is what is edited. */
    subject->source.contents = catalogue->set_source;
    rewrite_subject_read(subject);
    subject->source.contents = catalogue->source.contents;
    catalogue->is_covered = given_grid_covers(catalogue);

    rewritten original = {0};
    text_append(&original.source, subject->source.contents.data, subject->source.contents.size);
    if (!original.source.failed)
        extend(catalogue, (combination){0}, &original, 0);
    text_free(&original.source);
}
