/* Reading a kernel's thread numbers and their bounds. */
#include "rewrite/domain.h"

#include "rewrite/effects.h"
#include "rewrite/evaluation.h"
#include "rewrite/loops.h"
#include "rewrite/values.h"

#define POSITION_VARIABLES "threadIdx blockIdx blockDim gridDim"

enum { MOST_BLOCKS_IN_Y = 65535 };

/* Whether the term is that variable's member times the block's size, also as a constant. */
static bool is_times_block(rewriter *state, const term *product, const char *variable, int axis)
{
    int64_t threads = product->factor;
    size_t found = 0;
    for (size_t i = 0; i < product->atom_count; i++) {
        const node *atom = product->atoms[i];
        const node name = {.kind = NODE_NAME, .variable = (node *)atom};
        int64_t value = 1;
        if (value_position_axis(atom, variable) == axis)
            found++;
        else if ((value_position_axis(atom, "blockDim") != axis &&
                  atom->scope != SCOPE_UNDECLARED) ||
                 !evaluate(state, atom->kind == NODE_VARIABLE ? &name : atom, &(thread_state){0},
                           &value))
            return false;
        if (__builtin_mul_overflow(threads, value, &threads))
            return false;
    }
    return found == 1 && threads == state->given->block[axis];
}

static bool numbers_threads(rewriter *state, const node *expression, int axis, int64_t *start)
{
    polynomial value = value_of(state, expression);
    size_t thread_terms = 0;
    size_t block_terms = 0;
    for (const term *each = value.terms; each < value.terms + value.count; each++) {
        thread_terms += each->factor == 1 && each->atom_count == 1 &&
                        value_position_axis(each->atoms[0], "threadIdx") == axis;
        block_terms += is_times_block(state, each, "blockIdx", axis);
    }
    *start = polynomial_constant(&value);
    return *start >= 0 && block_terms == 1 &&
           (thread_terms == 1 || state->given->block[axis] == 1) &&
           value.count == thread_terms + block_terms + (*start != 0);
}

static bool holds_any_index(const node *variable)
{
    return variable->type.pointer_depth == 0 && !variable->type.is_reference &&
           (variable->type.numbers == CLASS_INTEGER || variable->type.numbers == CLASS_OTHER);
}

static void read_declaration(rewriter *state, const node *declaration, domain *threads)
{
    FOR_EACH (node *, each, declaration->parts) {
        for (size_t axis = 0; axis < threads->axis_count; axis++) {
            thread_axis *along = &threads->axes[axis];
            int64_t start;
            if (!along->variable && (*each)->value && !(*each)->is_written &&
                holds_any_index(*each) && numbers_threads(state, (*each)->value, (int)axis, &start))
                *along = (thread_axis){.variable = *each, .start = start};
        }
    }
}

/* Returns whether the test says no more than the axis's bound, which it may be the first to give.
 */
static bool apply_limit(rewriter *state, upper_limit limit, thread_axis *along)
{
    const node name = {.kind = NODE_NAME, .variable = along->variable};
    polynomial own = value_of(state, &name);
    polynomial tested = value_of(state, limit.value);
    polynomial bound = value_of(state, limit.bound);
    int64_t ahead;
    if (polynomials_equal(&own, &bound) && polynomial_is_number(&tested, &ahead))
        return ahead + !limit.is_inclusive <= along->start;
    if (!polynomials_differ_by(&tested, &own, &ahead) || ahead < 0 ||
        !value_is_uniform(state, limit.bound))
        return false;
    const char *extent = evaluate_as_extent(state, limit.bound);
    if (!along->bound && extent && strlen(extent) + 8 < EXTENT_BYTES) {
        along->bound = limit.bound;
        along->is_inclusive = limit.is_inclusive;
        along->extent = limit.is_inclusive ? TEXT(state, "%s + 1", extent) : extent;
    }
    return ahead == 0 && nodes_equal(along->bound, limit.bound) &&
           along->is_inclusive == limit.is_inclusive;
}

/* For a condition that holds in all threads which go on. Returns whether the bounds imply it. */
static bool apply_condition(rewriter *state, const node *condition, bool is_negated,
                            domain *threads)
{
    const node *named = node_variable(condition);
    condition = node_bare(named && value_follows_initialiser(named) ? named->value : condition);
    if (node_is(condition, NODE_UNARY, "!"))
        return apply_condition(state, node_part(condition, 0), !is_negated, threads);
    if (node_is(condition, NODE_BINARY, is_negated ? "||" : "&&")) {
        bool is_implied = apply_condition(state, node_part(condition, 0), is_negated, threads);
        return apply_condition(state, node_part(condition, 1), is_negated, threads) && is_implied;
    }
    upper_limit limit;
    if (!upper_limit_read(condition, is_negated, &limit))
        return false;
    for (size_t axis = 0; axis < threads->axis_count; axis++)
        if (threads->axes[axis].variable && apply_limit(state, limit, &threads->axes[axis]))
            return true;
    return false;
}

static size_t count_bounds(const domain *threads)
{
    size_t count = 0;
    for (size_t axis = 0; axis < threads->axis_count; axis++)
        count += threads->axes[axis].bound != NULL;
    return count;
}

/* As in `for (long long next = ...) { int i = next; ... }`. */
static void adopt_copy(thread_axis *along)
{
    const node *body = node_part(along->loop, LOOP_BODY);
    const node *use = node_find_name(body, along->variable);
    node *copy = use ? use->parent : NULL;
    if (!copy || copy->kind != NODE_VARIABLE || copy->is_written || !holds_any_index(copy) ||
        !node_contains(along->loop, along->variable))
        return;
    FOR_EACH_NODE (each, body)
        if (each->variable == along->variable && each != use)
            return;
    along->counter = along->variable;
    along->variable = copy;
}

static bool is_only_advanced_by(const rewriter *state, const node *variable, const node *loop,
                                const node *step)
{
    FOR_EACH_NODE (each, state->body)
        if (each->variable == variable &&
            (!node_contains(loop, each) || (each->is_written && !node_contains(step, each))))
            return false;
    return true;
}

static bool read_grid_loop(rewriter *state, const node *loop, domain *threads)
{
    const node *body = node_part(loop, LOOP_BODY);
    const node *start = node_part(loop, LOOP_START);
    const node *last =
        body->kind == NODE_BLOCK && !node_part(loop, LOOP_STEP) ? node_last_part(body) : NULL;
    const node *step =
        last && last->kind == NODE_EXPRESSION ? node_part(last, 0) : node_part(loop, LOOP_STEP);
    loop_step advance;
    upper_limit limit;
    if (lexeme_is(loop->mark, "do") || !loop_step_read(state, step, &advance) ||
        !upper_limit_read(node_part(loop, LOOP_CONDITION), false, &limit))
        return false;
    node *variable = advance.variable;
    bool has_own_start = start && start->parts.count > 0;
    if (node_variable(limit.value) != variable || !variable->value || advance.amount.count != 1 ||
        !holds_any_index(variable) || !is_only_advanced_by(state, variable, loop, step) ||
        (has_own_start && (start->parts.count > 1 || node_part(start, 0) != variable)))
        return false;
    for (size_t axis = 0; axis < threads->axis_count; axis++) {
        thread_axis found = {.variable = variable, .loop = loop, .step = last};
        if (threads->axes[axis].bound ||
            !numbers_threads(state, variable->value, (int)axis, &found.start) ||
            !is_times_block(state, advance.amount.terms, "gridDim", (int)axis) ||
            !apply_limit(state, limit, &found))
            continue;
        adopt_copy(&found);
        threads->axes[axis] = found;
        return true;
    }
    return false;
}

/* Whether the statement only lets some threads go on. If those go on inside it, *inner is where. */
static bool read_gate(rewriter *state, const node *statement, domain *threads, const node **inner)
{
    bool is_last = !node_neighbour(statement, 1);
    if (statement->kind == NODE_LOOP && is_last && read_grid_loop(state, statement, threads)) {
        APPEND(&state->space, &threads->passed, statement);
        *inner = node_part(statement, LOOP_BODY);
        return true;
    }
    if (statement->kind != NODE_IF || node_part(statement, 2) ||
        value_has_effects(state, node_part(statement, 0)))
        return false;
    bool leaves =
        node_is(node_lone_statement(node_part(statement, 1)), NODE_JUMP, "return continue");
    size_t bound_count = count_bounds(threads);
    if (!leaves && !is_last)
        return false;
    if (apply_condition(state, node_part(statement, 0), leaves, threads))
        APPEND(&state->space, &threads->passed, statement);
    else if (bound_count == threads->axis_count)
        return false;
    else
        threads->has_conditions = true;
    *inner = leaves ? NULL : node_part(statement, 1);
    return true;
}

static void descend(rewriter *state, const node *scope, domain *threads)
{
    threads->work = scope;
    const node *statement = scope->kind == NODE_BLOCK ? node_part(scope, 0) : scope;
    for (; statement; statement = node_neighbour(statement, 1)) {
        const node *inner = NULL;
        if (statement->kind == NODE_DECLARATION && !value_has_effects(state, statement))
            read_declaration(state, statement, threads);
        else if (statement->parts.count > 0 && !read_gate(state, statement, threads, &inner))
            return;
        if (inner) {
            descend(state, inner, threads);
            return;
        }
    }
}

static void require_bounds(rewriter *state, const domain *threads)
{
    for (size_t axis = 0; axis < 3; axis++) {
        const thread_axis *along = &threads->axes[axis];
        int64_t launched = (int64_t)state->given->grid[axis] * state->given->block[axis];
        int64_t bound;
        char name = (char)('x' + axis);
        if (axis >= threads->axis_count && launched > 1)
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
        if (!along->loop &&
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
        if (node_contains(along->variable, asked) || node_contains(along->step, asked) ||
            (node_contains(along->loop, asked) &&
             !node_contains(node_part(along->loop, LOOP_BODY), asked)))
            return true;
    return false;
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

domain domain_read(rewriter *state)
{
    effects_require_lone_threads(state);
    domain threads = {.axis_count = 1};
    FOR_EACH_NODE (each, state->body)
        threads.axis_count =
            larger(threads.axis_count, (size_t)(value_position_axis(each, POSITION_VARIABLES) + 1));
    descend(state, state->body, &threads);
    require_bounds(state, &threads);
    FOR_EACH_NODE (each, state->body) {
        if (each->variable && each->variable->scope == SCOPE_UNDECLARED &&
            lexeme_is(each->mark, POSITION_VARIABLES))
            require_no_other_use(state, &threads, each);
        require_separate_turns(state, &threads, each);
    }
    for (size_t axis = 0; axis < threads.axis_count; axis++)
        threads.axes[axis].variable->is_opaque = true;
    effects_read(state);
    return threads;
}

launch_formula domain_launch(const domain *threads, const size_t order[3], const uint32_t block[3],
                             const uint32_t per_block[3])
{
    launch_formula launch = {.is_set = true, .block = {block[0], block[1], block[2]}};
    for (size_t axis = 0; axis < 3; axis++) {
        launch.grid[axis].per_block = per_block[axis];
        if (axis >= threads->axis_count)
            continue;
        FORMAT(launch.grid[axis].extent, "%s", threads->axes[order[axis]].extent);
        launch.grid[axis].most_blocks = axis > 0 ? MOST_BLOCKS_IN_Y : 0;
    }
    return launch;
}
