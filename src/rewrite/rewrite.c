/* The table of rewrites, and making one. */
#include "rewrite/rewrite.h"

#include "rewrite/axes.h"
#include "rewrite/domain.h"
#include "rewrite/effects.h"
#include "rewrite/elements.h"
#include "rewrite/gathering.h"
#include "rewrite/loops.h"
#include "rewrite/normal_form.h"
#include "rewrite/padding.h"
#include "rewrite/reuse.h"
#include "rewrite/rows.h"
#include "rewrite/shuffle_tree.h"
#include "rewrite/transpose.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"
#include "syntax/kernel_tree.h"

enum { MOST_NORMAL_STEPS = 8 };

const rewrite_info rewrite_table[REWRITE_COUNT] = {
    [REWRITE_PADDING] = {"pad-shared", "bank-conflict", "a warp's shared accesses meet in a bank",
                         true, 1, false, padding_make},
    [REWRITE_TREE] = {"shuffle-tree", "divergence bank-conflict",
                      "each step of the tree waits at a barrier", false, 1, false,
                      shuffle_tree_make},
    [REWRITE_ROWS] = {"share-rows", "uncoalesced tiny-grid",
                      "each thread walks along a row of its own", true, ROWS_FORMS, true,
                      rows_make},
    [REWRITE_TRANSPOSE] = {"transpose-tile", "uncoalesced", "its reads go across its stores", true,
                           TRANSPOSE_FORMS, true, transpose_make},
    [REWRITE_REUSE] = {"reuse-tile", "low-reuse uncoalesced",
                       "threads read the same elements again and again", true, REUSE_FORMS, true,
                       reuse_make},
    [REWRITE_AXES] = {"swap-axes", "uncoalesced", "threadIdx.x goes across memory", true,
                      AXES_FORMS, true, axes_make},
    [REWRITE_ELEMENTS] = {"several-elements", "narrow-access", "each thread does too little", false,
                          ELEMENTS_FORMS, true, elements_make},
    [REWRITE_ATOMICS] = {"gather-atomics", "atomic-contention", "atomics queue at their addresses",
                         true, 1, false, gathering_make},
};

typedef void (*rewrite_step)(rewriter *state, unsigned form);

source_input input_naming_kernel(source_input input, const job *work)
{
    /* Only the name as given tells overloads apart. */
    if (!input.name || !strchr(input.name, '('))
        input.name = work->images[0]->signature.name;
    return input;
}

static void read_kernel(rewriter *state, byte_span source)
{
    const rewrite_subject *subject = state->subject;
    source_input input = input_naming_kernel(subject->source, subject->work);
    input.contents = source;
    input.is_as_is = true;
    if (!subject->expanded.entry ||
        slice_reach(&input, NOMINAL_ARCHITECTURE, &state->written) != WW_OK ||
        !state->written.entry->body)
        DECLINE(state, NULL, "the kernel's own text is not in the file");
    state->kernel = kernel_tree_read(&state->space, &state->written, &subject->expanded);
    state->body = node_last_part(state->kernel);
    effects_read(state);
}

static void require_launch_fits(rewriter *state)
{
    const uint32_t *block = state->launch.block;
    int bound = state->signature->max_block_threads;
    if (state->launch.is_set && bound > 0 && block[0] * block[1] * block[2] > (uint32_t)bound)
        PASS(state, "its __launch_bounds__ allow too few threads");
}

/* Returns whether the step ran to its end. The caller frees the state. */
static bool attempt(rewriter *state, byte_span source, rewrite_step step, unsigned form,
                    text *changed)
{
    if (setjmp(state->space.escape) != 0)
        return false;
    read_kernel(state, source);
    step(state, form);
    require_launch_fits(state);
    if (changed)
        write_file(state, source, changed);
    return !changed || !changed->failed;
}

static rewriter start_rewriter(const rewrite_subject *subject)
{
    return (rewriter){.subject = subject,
                      .signature = &subject->work->images[0]->signature,
                      .given = &subject->work->layout.launches[0].shape};
}

static void free_rewriter(rewriter *state)
{
    workspace_free(&state->space);
    slice_free(&state->written);
}

static rewrite_outcome take_step(const rewrite_subject *subject, rewrite_step step, unsigned form,
                                 rewritten *file)
{
    rewriter state = start_rewriter(subject);
    text changed = {0};
    rewrite_outcome outcome = {.verdict = REWRITE_MADE};
    if (attempt(&state, text_span(&file->source), step, form, &changed)) {
        FORMAT(outcome.words, "%s", state.change ? state.change : "");
        outcome.line = state.change_line;
        text_free(&file->source);
        *file = (rewritten){changed, state.launch.is_set ? state.launch : file->launch,
                            file->reorders || state.reorders};
    } else {
        outcome = (rewrite_outcome){state.is_unsuited ? REWRITE_UNSUITED : REWRITE_DECLINED,
                                    .line = state.space.line};
        FORMAT(outcome.words, "%s", state.space.reason);
        text_free(&changed);
    }
    free_rewriter(&state);
    return outcome;
}

static bool take_normal_step(const rewrite_subject *subject, rewritten *file)
{
    return take_step(subject, normal_form_take_step, 0, file).verdict == REWRITE_MADE;
}

rewrite_outcome rewrite_apply(const rewrite_subject *subject, rewrite_kind kind, unsigned form,
                              rewritten *file)
{
    const rewrite_info *row = &rewrite_table[kind];
    rewritten tried = {.launch = file->launch, .reorders = file->reorders};
    text_append(&tried.source, file->source.data, file->source.size);
    rewrite_outcome outcome = take_step(subject, row->make, form - 1, &tried);
    for (int steps = 0; outcome.verdict != REWRITE_MADE && row->needs_plain_threads &&
                        steps < MOST_NORMAL_STEPS && take_normal_step(subject, &tried);
         steps++) {
        int line = outcome.line;
        outcome = take_step(subject, row->make, form - 1, &tried);
        outcome.line = line > 0 && outcome.verdict != REWRITE_MADE ? line : outcome.line;
    }
    text_free(outcome.verdict == REWRITE_MADE ? &file->source : &tried.source);
    if (outcome.verdict == REWRITE_MADE)
        *file = tried;
    return outcome;
}

/* The parameters that its comparisons rest on. */
static void find_sizes(rewriter *state, rewrite_subject *subject)
{
    FOR_EACH_NODE (name, state->body) {
        const parameter *slot = rewriter_slot_of(state, name);
        if (!slot || !parameter_is_integer(slot))
            continue;
        FOR_EACH_NODE (each, state->body)
            if (node_is(each, NODE_BINARY, "< <= > >=") &&
                value_mentions(state, each, value_atom(state, name)))
                subject->is_size[slot - state->signature->slots] = true;
    }
}

static int deepest_loops(const node *root, const node_list *ignored)
{
    int deepest = 0;
    FOR_EACH_NODE (each, root) {
        int depth = 0;
        for (const node *loop = node_enclosing(each, NODE_LOOP); loop;
             loop = node_enclosing(loop, NODE_LOOP))
            depth += !node_list_has(ignored, loop);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static void survey(rewriter *state, unsigned form)
{
    (void)form;
    rewrite_subject *subject = (rewrite_subject *)state->subject;
    const launch_shape *given = state->given;
    find_sizes(state, subject);
    subject->degree = 1 + (given->grid[1] * given->block[1] > 1) +
                      (given->grid[2] * given->block[2] > 1) +
                      deepest_loops(state->body, &(node_list){0});
    domain threads = domain_read(state);
    subject->degree = (int)threads.axis_count + deepest_loops(state->body, &threads.passed);
    subject->covering = domain_launch(&threads, (size_t[]){0, 1, 2}, given->block, given->block);
}

void rewrite_subject_read(rewrite_subject *subject)
{
    source_input input = input_naming_kernel(subject->source, subject->work);
    subject->degree = 1;
    if (slice_reach(&input, NOMINAL_ARCHITECTURE, &subject->expanded) != WW_OK ||
        !subject->expanded.entry->body) {
        subject->expanded.entry = NULL;
        return;
    }
    rewritten file = {0};
    text_append(&file.source, subject->source.contents.data, subject->source.contents.size);
    int steps = 0;
    do {
        rewriter state = start_rewriter(subject);
        attempt(&state, text_span(&file.source), survey, 0, NULL);
        free_rewriter(&state);
    } while (!subject->covering.is_set && steps++ < MOST_NORMAL_STEPS &&
             take_normal_step(subject, &file));
    text_free(&file.source);
}

void rewrite_subject_free(rewrite_subject *subject)
{
    slice_free(&subject->expanded);
}
