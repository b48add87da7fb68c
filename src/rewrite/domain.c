/* Reading a kernel's thread numbers and their bounds. */
#include "rewrite/domain.h"

#include "rewrite/effects.h"
#include "rewrite/evaluation.h"
#include "rewrite/gates.h"
#include "rewrite/split.h"
#include "rewrite/values.h"

enum { MOST_BLOCKS_IN_Y = 65535 };

static void require_bounds(rewriter *state, const domain *threads)
{
    for (size_t axis = 0; axis < 3; axis++) {
        const thread_axis *along = &threads->axes[axis];
        int64_t launched = (int64_t)state->given->grid[axis] * state->given->block[axis];
        int64_t bound;
        char name = (char)('x' + axis);
        if (axis >= threads->used_count && launched > 1)
            DECLINE(state, NULL, "its launch has several threads in %c, which it never tells apart",
                    name);
        if (axis >= threads->axis_count)
            continue;
        if (!along->variable)
            DECLINE(state, NULL,
                    "no variable numbers its threads, as blockIdx.%c * blockDim.%c + threadIdx.%c",
                    name, name, name);
        if (!along->bound)
            DECLINE(
                state, along->variable,
                "only the launch says how far `%.*s` goes: guard all its work with a test such as "
                "`if (%.*s < n)`",
                WORD_OF(along->variable->mark), WORD_OF(along->variable->mark));
        if (!along->loop && !threads->is_split &&
            evaluate(state, along->bound, &(thread_state){.has_parameters = true}, &bound) &&
            launched + along->start < bound + along->is_inclusive)
            DECLINE(state, along->bound,
                    "its launch has too few threads to reach the bound of `%.*s`",
                    WORD_OF(along->variable->mark));
    }
}

static bool is_in_header(const domain *threads, const node *asked)
{
    for (const thread_axis *along = threads->axes; along < threads->axes + threads->axis_count;
         along++)
        if (node_contains(along->variable, asked) || node_contains(along->step, asked))
            return true;
    return gates_contain(threads, asked);
}

/* A thread's place in the launch may go only into the axes' variables, perhaps through others. */
static void require_no_other_use(rewriter *state, const domain *threads, const node *name)
{
    if (is_in_header(threads, name))
        return;
    const node *holder = node_enclosing(name, NODE_VARIABLE);
    if (!holder || value_has_effects(state, holder))
        DECLINE(state, name, "it uses `%.*s` for more than numbering its threads",
                WORD_OF(name->mark));
    FOR_EACH_NODE (each, state->body) {
        workspace_step(&state->space);
        if (each->variable == holder && !node_contains(holder, each))
            require_no_other_use(state, threads, each);
    }
}

static void require_separate_turns(rewriter *state, const domain *threads, const node *each)
{
    const node *target = each->kind == NODE_JUMP ? node_jump_target(each) : NULL;
    for (const thread_axis *along = threads->axes; along < threads->axes + threads->axis_count;
         along++) {
        if (!node_contains(along->loop, each) || is_in_header(threads, each))
            continue;
        if (target && node_contains(target, along->loop) && !lexeme_is(each->mark, "continue"))
            DECLINE(state, each, "a `%.*s` ends the loop over the grid early", WORD_OF(each->mark));
        if (each->variable && each->is_written && !node_contains(along->loop, each->variable))
            DECLINE(state, each, "`%.*s` is carried from one turn of the loop to the next",
                    WORD_OF(each->mark));
    }
    if (each->variable && each->is_written && each->variable->scope == SCOPE_PARAMETER)
        DECLINE(state, each, "it changes its parameter `%.*s`", WORD_OF(each->mark));
    if (node_is(each, NODE_JUMP, "return") && node_enclosing(each, NODE_LOOP))
        DECLINE(state, each, "it returns from inside a loop");
}

/* Whether only whole blocks lie along it, as with a batch. */
static bool has_whole_blocks(const rewriter *state, size_t axis)
{
    FOR_EACH_NODE (each, state->body)
        if (value_position_axis(each, "threadIdx blockDim") == (int)axis)
            return false;
    return state->given->block[axis] == 1;
}

typedef enum batches { BATCHES_WITH_NO_BOUND, ALL_BATCHES } batches;

static domain find_axes(rewriter *state, batches left_to_launch)
{
    effects_require_lone_threads(state);
    size_t used_count = 1;
    FOR_EACH_NODE (each, state->body) {
        int axis = value_position_axis(each, POSITION_VARIABLES);
        used_count = axis > 0 ? larger(used_count, (size_t)axis + 1) : used_count;
    }
    for (size_t count = used_count;; count--) {
        domain threads = {.axis_count = count, .used_count = used_count};
        gates_read(state, state->body, &threads);
        bool may_be_left = left_to_launch == ALL_BATCHES || !threads.axes[count - 1].bound;
        if (count == 1 || !may_be_left || !has_whole_blocks(state, count - 1))
            return threads;
    }
}

static domain complete(rewriter *state, domain threads)
{
    require_bounds(state, &threads);
    FOR_EACH_NODE (each, state->body) {
        bool is_position = each->variable && each->variable->scope == SCOPE_UNDECLARED &&
                           lexeme_is(each->mark, POSITION_VARIABLES);
        if (is_position &&
            value_position_axis(each->parent, POSITION_VARIABLES) < (int)threads.axis_count)
            require_no_other_use(state, &threads, each);
        require_separate_turns(state, &threads, each);
    }
    for (size_t axis = 0; axis < threads.axis_count; axis++)
        threads.axes[axis].variable->is_opaque = true;
    effects_read(state);
    return threads;
}

domain domain_read(rewriter *state)
{
    return complete(state, find_axes(state, BATCHES_WITH_NO_BOUND));
}

domain domain_read_line(rewriter *state)
{
    return complete(state, find_axes(state, ALL_BATCHES));
}

domain domain_read_plane(rewriter *state)
{
    domain threads = find_axes(state, BATCHES_WITH_NO_BOUND);
    split_domain(state, &threads);
    return complete(state, threads);
}

launch_formula domain_launch(const domain *threads, const size_t order[3], const uint32_t block[3],
                             const uint32_t per_block[3])
{
    launch_formula launch = {.is_set = true, .block = {block[0], block[1], block[2]}};
    for (size_t axis = 0; axis < 3; axis++) {
        launch.grid[axis].per_block = per_block[axis];
        launch.grid[axis].is_kept = axis >= threads->axis_count && axis < threads->used_count;
        if (axis >= threads->axis_count)
            continue;
        FORMAT(launch.grid[axis].extent, "%s", threads->axes[order[axis]].extent);
        launch.grid[axis].most_blocks = axis > 0 ? MOST_BLOCKS_IN_Y : 0;
    }
    return launch;
}
