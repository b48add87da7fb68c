/* Sharing out a loop's turns among lanes. */
#include "rewrite/row_loop.h"

#include "rewrite/aliasing.h"
#include "rewrite/effects.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

bool row_loop_walks(rewriter *state, const node *loop)
{
    const node *start = node_part(loop, LOOP_START);
    FOR_EACH_NODE (name, loop) {
        if (!name->variable || !name->is_written || (node_enclosing(name, NODE_LOOP) != loop))
            continue;
        FOR_EACH (const memory_access, access, state->accesses) {
            if (!node_contains(loop, access->element))
                continue;
            bool is_own = value_varies_by_thread(state, access->element) ||
                          (start && value_varies_by_thread(state, start));
            if (is_own &&
                index_step_is_short(index_step_of(state, &access->index, name->variable, NULL)))
                return true;
        }
    }
    return false;
}

/* The update that a name is part of, or false. An `if` may be one as a whole. */
static bool read_update_around(rewriter *state, const node *name, update *read)
{
    const node *statement = node_statement_of(name);
    const node *branch =
        statement->kind == NODE_IF ? statement : node_enclosing(statement, NODE_IF);
    return (branch && update_read(state, branch, read)) || update_read(state, statement, read);
}

/* The variable of a target such as `sum` or `force.x`. */
static const node *variable_of_target(const node *target)
{
    target = node_bare(target);
    while (target->kind == NODE_MEMBER && lexeme_is(target->mark - 1, "."))
        target = node_bare(node_part(target, 0));
    return target->variable;
}

/* As with `float v;` before a loop that starts with `v = ...`, and is all that uses it. */
static bool is_set_in_every_turn(const rewriter *state, const node *variable)
{
    const node *set_in = NULL;
    FOR_EACH_NODE (each, state->body) {
        if (each->variable != variable || node_contains(set_in, each))
            continue;
        const node *user = each->parent;
        if (!node_is(user, NODE_ASSIGN, "=") || node_part(user, 0) != each ||
            user->parent->kind != NODE_EXPRESSION || node_find_name(node_part(user, 1), variable))
            return false;
        set_in = user->parent->parent;
        if (set_in->kind != NODE_BLOCK && node_part(set_in, LOOP_START) != user->parent)
            return false;
    }
    return true;
}

static bool is_set_inside(const rewriter *state, const row_loop *shared, const node *name)
{
    const node *first = node_find_name(shared->counted.loop, name->variable);
    if (!is_set_in_every_turn(state, name->variable) || !first->is_written ||
        !node_is(first->parent, NODE_ASSIGN, "=") ||
        node_find_name(node_part(first->parent, 1), name->variable))
        return false;
    const node *scope = first->parent->parent->parent;
    FOR_EACH_NODE (each, state->body)
        if (each->variable == name->variable && node_is_before(each, first) &&
            node_contains(node_statement_of(each)->parent, shared->counted.loop))
            return false;
    return node_contains(shared->counted.body, scope);
}

static bool is_carried(const rewriter *state, const row_loop *shared, const node *name)
{
    const node *variable = name->variable;
    return variable && variable != shared->counted.counter &&
           !node_contains(shared->counted.loop, variable) &&
           node_writes(shared->counted.loop, variable) && !is_set_inside(state, shared, name);
}

static _Noreturn void decline_carried(rewriter *state, const node *name)
{
    DECLINE(state, name, "`%.*s` is carried from one turn of the loop to the next",
            WORD_OF(name->mark));
}

const node *row_loop_index_of(rewriter *state, const row_loop *shared, const update *extreme)
{
    FOR_EACH (const node *, each, extreme->companions) {
        polynomial value = value_of(state, node_part(*each, 1));
        index_step step =
            index_step_of(state, &value, shared->counted.counter, shared->counted.loop);
        if (step.is_literal && step.elements > 0 &&
            value_class(state, node_part(*each, 0)) != CLASS_NARROW)
            return *each;
    }
    return NULL;
}

/* Whether the index starts below that of every turn, as a lane that finds nothing leaves it. */
static bool starts_low(rewriter *state, const row_loop *shared, const update *extreme,
                       const node *assignment)
{
    const node *variable = node_variable(node_part(assignment, 0));
    if (!variable->value || variable->type.numbers != CLASS_INTEGER ||
        node_enclosing(variable, NODE_LOOP) != node_enclosing(shared->counted.loop, NODE_LOOP))
        return false;
    FOR_EACH_NODE (each, state->body)
        if (each->variable == variable && each->is_written &&
            !node_contains(extreme->statement, each))
            return false;
    polynomial given = value_of(state, variable->value);
    polynomial assigned = value_of(state, node_part(assignment, 1));
    polynomial step;
    polynomial in_first_turn = loop_first_value(state, &shared->counted, &assigned, &step);
    int64_t before;
    int64_t first;
    /* An equal index is the same turn only if it brings nothing else. */
    return polynomial_is_number(&given, &before) && polynomial_is_number(&in_first_turn, &first) &&
           before + (extreme->companions.count > 1) <= first &&
           !(variable->type.is_unsigned && before < 0);
}

/* If a tie goes to the later turn, what the index starts with must lose to every turn. */
static void require_ordered_ties(rewriter *state, const row_loop *shared, const update *extreme)
{
    const node *assignment = row_loop_index_of(state, shared, extreme);
    if (!assignment || node_enclosing(extreme->statement, NODE_LOOP) != shared->counted.loop ||
        (extreme->prefers_later && !starts_low(state, shared, extreme, assignment)))
        DECLINE(state, extreme->statement,
                "of equal values, it could not keep the one that the loop does");
}

static bool sets(const update *read, const node *target)
{
    FOR_EACH (const node *, each, read->companions)
        if (nodes_equal(node_part(*each, 0), target))
            return true;
    return nodes_equal(read->target, target);
}

/* As in `if (row[c] > row[at]) at = c;`, where the loop has no other use of `at`. */
static bool read_place(rewriter *state, const row_loop *shared, const node *name, update *read)
{
    const node *loop = shared->counted.loop;
    const node *counter = shared->counted.counter;
    const node *branch = node_enclosing(name, NODE_IF);
    const node *test = node_bare(node_part(branch, 0));
    const node *only = node_lone_statement(node_part(branch, 1));
    const node *assignment = only && only->kind == NODE_EXPRESSION ? node_part(only, 0) : NULL;
    if (!node_is(test, NODE_BINARY, "< >") || node_part(branch, 2) ||
        !node_is(assignment, NODE_ASSIGN, "=") || node_enclosing(branch, NODE_LOOP) != loop ||
        node_variable(node_part(assignment, 0)) != name->variable ||
        node_variable(node_part(assignment, 1)) != counter ||
        name->variable->type.numbers != CLASS_INTEGER)
        return false;
    size_t side = !node_find_name(node_part(test, 0), name->variable);
    const node *held = node_part(test, side);
    const node *candidate = node_part(test, !side);
    FOR_EACH_NODE (each, loop)
        if ((each->variable == name->variable && !node_contains(branch, each)) ||
            (node_contains(held, each) && node_contains(loop, each->variable)))
            return false;
    *read = (update){.kind = UPDATE_PLACE,
                     .statement = branch,
                     .target = node_part(assignment, 0),
                     .symbol = lexeme_is(test->mark, ">") == side ? '>' : '<'};
    APPEND(&state->space, &read->terms, held);
    return value_is_steady(state, held, loop, name->variable) &&
           string_equal(write_with_value(state, held, name->variable, "@"),
                        write_with_value(state, candidate, counter, "@"));
}

static void add_result(rewriter *state, row_loop *shared, const node *name)
{
    update read;
    if (read_place(state, shared, name, &read)) {
        if (name->is_written)
            APPEND(&state->space, &shared->results, read);
        return;
    }
    if (!read_update_around(state, name, &read) || !variable_of_target(read.target) ||
        !is_carried(state, shared, &(node){.variable = (node *)variable_of_target(read.target)}))
        decline_carried(state, name);
    FOR_EACH (const node *, each, read.terms)
        FOR_EACH_NODE (used, *each)
            if (is_carried(state, shared, used))
                decline_carried(state, used);
    FOR_EACH (const node *, each, read.companions)
        if (!node_variable(node_part(*each, 0)))
            DECLINE(state, *each, "each new extreme is stored as the loop runs");
    update_allow_reordering(state, &read);
    FOR_EACH (const update, known, shared->results) {
        bool overlaps = sets(known, read.target) || sets(&read, known->target) ||
                        node_variable(known->target) == variable_of_target(read.target) ||
                        node_variable(read.target) == variable_of_target(known->target);
        FOR_EACH (const node *, each, read.companions)
            overlaps |= sets(known, node_part(*each, 0));
        if (known->statement == read.statement ||
            (nodes_equal(known->target, read.target) && updates_are_alike(known, &read)))
            return;
        if (overlaps)
            decline_carried(state, name);
    }
    if (read.companions.count > 0)
        require_ordered_ties(state, shared, &read);
    APPEND(&state->space, &shared->results, read);
}

/* Whether no two turns reach one element through them. */
static bool stay_in_own_turn(rewriter *state, const counted_loop *counted,
                             const memory_access *first, const memory_access *second)
{
    index_step step = index_step_of(state, &first->index, counted->counter, counted->loop);
    polynomial indices[] = {first->index, second->index};
    /* If two arrays are one, the thread's parts of them start alike. */
    for (size_t i = 0; first->array != second->array && i < COUNT_OF(indices); i++)
        indices[i] = index_within_own_part(state, &indices[i], counted->counter);
    int64_t apart;
    return step.is_linear && !step.is_none &&
           polynomials_differ_by(&indices[0], &indices[1], &apart) &&
           (apart == 0 || (step.is_literal && llabs(apart) < llabs(step.elements)));
}

static void require_separate_turns(rewriter *state, const counted_loop *counted,
                                   const memory_access *store, node_list *apart)
{
    FOR_EACH (const memory_access, other, state->accesses) {
        bool is_same_array = other->array == store->array;
        if (!node_contains(counted->loop, other->element) ||
            !(is_same_array || accesses_may_alias(state, store, other)) ||
            stay_in_own_turn(state, counted, store, other))
            continue;
        if (store->is_atomic && other->is_atomic && effects_is_discarded(store->element) &&
            lexeme_is(store->element->mark, "atomicAdd atomicMin atomicMax atomicOr atomicAnd") &&
            token_compare(&store->element->mark->word, &other->element->mark->word) == 0) {
            state->reorders |= store->array->type.numbers != CLASS_INTEGER;
            continue;
        }
        if (is_same_array)
            DECLINE(state, store->element, "turns of the loop may meet in `%.*s`",
                    WORD_OF(store->array->mark));
        if (!node_list_has(apart, store->array))
            APPEND(&state->space, apart, store->array);
    }
}

row_loop row_loop_read(rewriter *state, const node *loop, node_list *apart)
{
    row_loop shared = {.counted = counted_loop_read(state, loop)};
    FOR_EACH_NODE (each, shared.counted.body)
        if (is_carried(state, &shared, each))
            add_result(state, &shared, each);
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->is_written && node_contains(loop, each->element))
            require_separate_turns(state, &shared.counted, each, apart);
    return shared;
}
