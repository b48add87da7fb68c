/* Finding the variables that number a kernel's threads, and the guards and loops that bound them.
 */
#include "rewrite/gates.h"

#include "rewrite/evaluation.h"
#include "rewrite/loops.h"
#include "rewrite/values.h"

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
        const thread_axis *known = &threads->axes[axis];
        if (known->loop || !numbers_threads(state, variable->value, (int)axis, &found.start) ||
            !is_times_block(state, advance.amount.terms, "gridDim", (int)axis) ||
            !apply_limit(state, limit, &found))
            continue;
        /* A guard before it may only turn away the threads that would take no turn. */
        if (known->bound &&
            (!nodes_equal(known->bound, found.bound) || known->start != found.start ||
             known->is_inclusive != found.is_inclusive))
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

static bool is_idle(const node *statement)
{
    const node *only = node_part(statement, 0);
    return statement->kind == NODE_EXPRESSION && (!only || node_is(only, NODE_CALL, "assert"));
}

void gates_read(rewriter *state, const node *scope, domain *threads)
{
    threads->work = scope;
    const node *statement = scope->kind == NODE_BLOCK ? node_part(scope, 0) : scope;
    for (; statement; statement = node_neighbour(statement, 1)) {
        const node *inner = NULL;
        if (statement->kind == NODE_DECLARATION && !value_has_effects(state, statement))
            read_declaration(state, statement, threads);
        else if (!is_idle(statement) && !read_gate(state, statement, threads, &inner))
            return;
        if (inner) {
            gates_read(state, inner, threads);
            return;
        }
    }
}

bool gates_contain(const domain *threads, const node *asked)
{
    FOR_EACH (const node *, gate, threads->passed)
        if (node_contains(*gate, asked) && !node_contains(node_last_part(*gate), asked))
            return true;
    return false;
}
