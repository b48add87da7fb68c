/* Finding the reads that a block's threads have in common. */
#include "rewrite/reuse_loop.h"

#include "rewrite/effects.h"
#include "rewrite/values.h"

/* NO_AXIS if it depends on none, and SIZE_MAX if no other thread of a block reads the same. */
static size_t axis_of(rewriter *state, const domain *threads, const node *place)
{
    size_t found = NO_AXIS;
    size_t count = 0;
    for (size_t axis = 0; axis < tiled_axes(threads); axis++) {
        if (value_mentions(state, place, threads->axes[axis].variable)) {
            found = axis;
            count++;
        }
    }
    return count < tiled_axes(threads) ? found : SIZE_MAX;
}

static bool is_common_read(rewriter *state, const domain *threads, const node *loop,
                           const memory_access *access)
{
    const node *counter = loop_counter_of(state, loop);
    return counter && node_contains(node_part(loop, LOOP_BODY), access->place) &&
           value_mentions(state, access->place, counter) &&
           tiles_can_stage(state, access, counter) &&
           axis_of(state, threads, access->place) != SIZE_MAX;
}

static const node *find_loop(rewriter *state, const domain *threads)
{
    FOR_EACH_NODE (each, threads->work)
        if (each->kind == NODE_LOOP && !node_list_has(&threads->passed, each))
            FOR_EACH (const memory_access, access, state->accesses)
                if (is_common_read(state, threads, each, access))
                    return each;
    PASS(state, "no loop has threads read the same elements by a plain index");
}

/* As in `if (j != i)`: the element that one thread passes over is read by all the others. */
static node_list find_taken_branches(rewriter *state, const domain *threads,
                                     const counted_loop *counted)
{
    node_list taken = {0};
    FOR_EACH_NODE (each, counted->body) {
        if (each->kind != NODE_IF || node_part(each, 2) || threads->axis_count > 1)
            continue;
        bool skips = node_is(node_lone_statement(node_part(each, 1)), NODE_JUMP, "continue");
        const node *test = node_bare(node_part(each, 0));
        if (!node_is(test, NODE_BINARY, skips ? "==" : "!="))
            continue;
        const node *left = node_variable(node_part(test, 0));
        const node *right = node_variable(node_part(test, 1));
        const node *own = threads->axes[0].variable;
        if ((left == own && right == counted->counter) ||
            (right == own && left == counted->counter))
            APPEND(&state->space, &taken, each);
    }
    return taken;
}

static void require_pure_start(rewriter *state, const domain *threads, const counted_loop *counted)
{
    const node *loop = counted->loop;
    if (loop != threads->work && loop->parent != threads->work)
        DECLINE(state, loop, "the loop that threads have in common is inside another statement");
    if (!value_is_uniform(state, counted->start) || !value_is_uniform(state, counted->limit.bound))
        DECLINE(state, loop, "threads take different turns of the loop");
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->is_written && each->element->order <= loop->last_order)
            DECLINE(state, each->element, "it stores to `%.*s` before its loop has ended",
                    WORD_OF(each->array->mark));
    for (const node *each = node_neighbour(loop, -1); each && loop != threads->work;
         each = node_neighbour(each, -1))
        if (!node_list_has(&threads->passed, each) && node_find_exit(each))
            DECLINE(state, each, "some threads leave before the loop");
}

reuse_loop reuse_loop_find(rewriter *state, const domain *threads)
{
    const node *loop = find_loop(state, threads);
    reuse_loop found = {.counted = counted_loop_read(state, loop)};
    require_pure_start(state, threads, &found.counted);
    tiles_require_whole_domain(state, threads);
    node_list taken = find_taken_branches(state, threads, &found.counted);
    size_t count = 0;
    FOR_EACH (const memory_access, each, state->accesses) {
        if (!is_common_read(state, threads, loop, each))
            continue;
        node_list alike = {0};
        FOR_EACH (const memory_access, other, state->accesses)
            if (nodes_equal(other->element, each->element))
                APPEND(&state->space, &alike, other->element);
        if (!effects_always_reach(found.counted.body, &alike, &taken))
            continue;
        tiles_add_read(state, each, &found.reads[axis_of(state, threads, each->place)]);
        count++;
    }
    if (count == 0)
        DECLINE(state, loop, "only some turns of the loop make its reads");
    return found;
}

bool reuse_loop_is_harmless(rewriter *state, const reuse_loop *found,
                            const replacement_list *changes)
{
    const node *body = found->counted.body;
    FOR_EACH (const memory_access, each, state->accesses)
        if (node_contains(body, each->place) && !replacements_cover(changes, each->place))
            return false;
    FOR_EACH_NODE (each, body) {
        bool divides = node_is(each, NODE_BINARY, "/ %") || node_is(each, NODE_ASSIGN, "/= %=");
        if (!replacements_cover(changes, each) &&
            (each->kind == NODE_LOOP || each->kind == NODE_INDEX ||
             (each->callee && !each->inlined) ||
             (each->kind == NODE_CAST && each->type.numbers != CLASS_FLOAT) ||
             (divides && value_class(state, each) != CLASS_FLOAT)))
            return false;
    }
    return true;
}
