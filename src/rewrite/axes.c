/* Swapping thread axes. A kernel with bounds gets a launch the other way round. In any other, the
 * threads of each block change places, which needs no new launch. */
#include "rewrite/axes.h"

#include "rewrite/domain_code.h"
#include "rewrite/split.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

enum { FORM_WITHIN_BLOCKS = AXES_FORMS - 1 };

/* A store that is scattered costs a little more than such a load, and a loop's far more. */
static const double store_weight = 1.25;
static const double loop_weight = 16;

static const uint32_t blocks[FORM_WITHIN_BLOCKS][3] = {{32, 8, 1}, {128, 2, 1}};

static double scattered_weight(rewriter *state, const node *atom)
{
    double sum = 0;
    FOR_EACH (const memory_access, each, state->accesses) {
        index_step step = index_step_of(state, &each->index, atom, NULL);
        double weight = each->is_written ? store_weight : 1;
        for (const node *loop = node_enclosing(each->element, NODE_LOOP); loop;
             loop = node_enclosing(loop, NODE_LOOP))
            weight *= loop_weight;
        if (!each->array->type.is_shared && !step.is_none && !index_step_is_short(step))
            sum += weight;
    }
    return sum;
}

/* `atoms` has what numbers the threads along each axis, or NULL. */
static size_t choose_axis(rewriter *state, const node *const atoms[3])
{
    size_t best = 0;
    for (size_t axis = 1; atoms[0] && axis < 3; axis++)
        if (atoms[axis] &&
            scattered_weight(state, atoms[axis]) < scattered_weight(state, atoms[best]))
            best = axis;
    if (best == 0)
        PASS(state, "no other axis of its threads is closer to the order of its arrays");
    return best;
}

static void find_thread_atoms(rewriter *state, const node *atoms[3])
{
    FOR_EACH_NODE (each, state->body)
        if (value_position_axis(each, "threadIdx") >= 0)
            atoms[value_position_axis(each, "threadIdx")] = value_atom(state, each);
}

static void swap_launch(rewriter *state, unsigned form)
{
    domain threads = domain_read_plane(state);
    const node *atoms[3] = {0};
    for (size_t axis = 0; axis < threads.axis_count; axis++)
        atoms[axis] = threads.axes[axis].variable;
    size_t fast = choose_axis(state, atoms);
    size_t order[] = {0, 1, 2};
    order[0] = fast;
    order[fast] = 0;

    replacement_list changes = {0};
    const char *preamble = domain_write_preamble(state, &threads, &changes);
    const char *headers[3];
    axis_values values = {0};
    for (size_t i = 0; i < threads.axis_count; i++)
        headers[i] =
            domain_write_loop_header(state, &threads.axes[order[i]], i, NULL, &values.of[order[i]]);
    const char *lines = domain_write_turn(state, &threads, values, &changes);
    for (size_t i = 0; i < threads.axis_count; i++)
        lines = write_block(state, headers[i], lines);
    write_bind(state, "fast", write_name_of(state, atoms[fast]));
    write_replace_body(
        state,
        write_lines(state, preamble,
                    write_lines(state, write_section(state, embedded_axes, "comment"), lines)));
    state->launch = domain_launch(&threads, order, blocks[form], blocks[form]);
    rewriter_describe(state, atoms[fast],
                      TEXT(state, "let threadIdx.x go along `%.*s`", WORD_OF(atoms[fast]->mark)));
}

static void renumber_threads(rewriter *state, const node *const atoms[3], size_t fast)
{
    rewriter_require_none(state, &state->warp_work);
    size_t other = 3 - fast;
    const char *names[3];
    for (size_t axis = 0; axis < 3; axis++)
        names[axis] = write_word(state, TEXT(state, "thread_%c", (char)('x' + axis)));
    write_bind(state, "fast", TEXT(state, "%c", (char)('x' + fast)));
    write_bind(state, "fast_thread", names[fast]);
    write_bind(state, "other_thread", names[other]);
    write_bind(state, "third", atoms[other] ? write_section(state, embedded_axes, "third") : "");
    replacement_list changes = {0};
    FOR_EACH_NODE (each, state->body) {
        int axis = value_position_axis(each, "threadIdx");
        if (axis >= 0)
            write_replace(state, &changes, each, names[axis]);
        else if (each->variable && lexeme_is(each->mark, "threadIdx") &&
                 value_position_axis(each->parent, "threadIdx") < 0)
            DECLINE(state, each, "it uses threadIdx as a whole");
    }
    write_replace_body(state,
                       write_lines(state, write_section(state, embedded_axes, "renumber"),
                                   spelling_of_contents(&state->space, state->body, &changes)));
    rewriter_describe(state, atoms[fast],
                      TEXT(state, "number a block's threads along %c first", (char)('x' + fast)));
}

void axes_make(rewriter *state, unsigned form)
{
    const node *atoms[3] = {0};
    find_thread_atoms(state, atoms);
    if (!atoms[1] && !atoms[2] && !split_exists(state))
        PASS(state, "its threads have one dimension");
    if (form != FORM_WITHIN_BLOCKS)
        swap_launch(state, form);
    else if (state->subject->covering.is_set)
        PASS(state, "a new launch does more");
    else
        renumber_threads(state, atoms, choose_axis(state, atoms));
}
