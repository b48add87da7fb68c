/* Sharing out a loop's turns among lanes. */
#include "rewrite/row_loop.h"

#include "rewrite/effects.h"
#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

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

/* The companion that grows with the counter, and so tells which of two equal extremes came first.
 */
static const node *index_among_companions(rewriter *state, const row_loop *shared,
                                          const update *extreme)
{
    FOR_EACH (const node *, each, extreme->companions) {
        polynomial value = value_of(state, node_part(*each, 1));
        index_step step =
            index_step_of(state, &value, shared->counted.counter, shared->counted.loop);
        if (step.is_literal && step.elements > 0 &&
            value_class(state, node_part(*each, 0)) != CLASS_NARROW)
            return node_part(*each, 0);
    }
    return NULL;
}

/* If a tie goes to the later turn, what the index starts with must lose to every turn. */
static void require_ordered_ties(rewriter *state, const row_loop *shared, const update *extreme)
{
    const node *index = index_among_companions(state, shared, extreme);
    const node *variable = index ? node_variable(index) : NULL;
    int64_t first = 1;
    if (variable && variable->value && variable->type.numbers == CLASS_INTEGER) {
        polynomial value = value_of(state, variable->value);
        first = polynomial_is_number(&value, &first) ? first : 1;
    }
    bool is_set_elsewhere = false;
    FOR_EACH_NODE (each, state->body)
        is_set_elsewhere |= each->variable == variable && each->is_written &&
                            !node_contains(extreme->statement, each);
    bool starts_low =
        first <= 0 && !is_set_elsewhere &&
        node_enclosing(variable, NODE_LOOP) == node_enclosing(shared->counted.loop, NODE_LOOP);
    if (!index || node_enclosing(extreme->statement, NODE_LOOP) != shared->counted.loop ||
        (extreme->prefers_later && !starts_low))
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

static void add_result(rewriter *state, row_loop *shared, const node *name)
{
    update read;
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
    int64_t apart;
    return step.is_linear && !step.is_none &&
           polynomials_differ_by(&first->index, &second->index, &apart) &&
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
            token_compare(&store->element->mark->word, &other->element->mark->word) == 0)
            continue;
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

static const char *write_type_of_target(rewriter *state, const node *target)
{
    const node *variable = node_variable(target);
    return variable && !variable->type.is_deduced
               ? write_type_of(state, variable)
               : TEXT(state, "decltype(%s)", write_node(state, node_bare(target), NULL));
}

static bool is_literal(const node *value, const char *digit)
{
    value = node_bare(value);
    return value && value->kind == NODE_LITERAL && value->mark->word.kind == TOKEN_NUMBER &&
           strtod(value->mark->word.start, NULL) == strtod(digit, NULL);
}

/* Whether the result holds that value whenever the loop starts. */
static bool starts_as(const row_loop *shared, const update *result, const char *identity)
{
    const node *variable = node_variable(result->target);
    const node *loop = shared->counted.loop;
    const node *before = node_neighbour(loop, -1);
    const node *reset = before && before->kind == NODE_EXPRESSION ? node_part(before, 0) : NULL;
    if (node_is(reset, NODE_ASSIGN, "=") && nodes_equal(node_part(reset, 0), result->target))
        return is_literal(node_part(reset, 1), identity);
    if (!variable || !is_literal(variable->value, identity) ||
        node_enclosing(variable, NODE_LOOP) != node_enclosing(loop, NODE_LOOP))
        return false;
    FOR_EACH_NODE (each, variable->parent->parent)
        if (each->variable == variable && each->is_written && node_is_before(each, loop))
            return false;
    return true;
}

static const char *write_extreme_join(rewriter *state, const row_loop *shared,
                                      const update *extreme)
{
    const char *fetches = "";
    const char *copies = "";
    for (size_t i = 0; i <= extreme->companions.count; i++) {
        const node *target =
            i == 0 ? extreme->target : node_part(extreme->companions.items[i - 1], 0);
        write_bind(state, "own", write_node(state, target, NULL));
        write_bind(state, "type", write_type_of_target(state, target));
        write_bind(
            state, "other",
            write_new_name(state, TEXT(state, "other_%.*s", WORD_OF(node_bare(target)->mark))));
        fetches = write_lines(state, fetches, write_section(state, embedded_row_loop, "fetch"));
        copies = write_lines(state, copies, write_section(state, embedded_row_loop, "copy"));
        const char *role = i == 0                                                     ? "best"
                           : target == index_among_companions(state, shared, extreme) ? "index"
                                                                                      : "rest";
        write_bind(state, role, write_word(state, "own"));
        write_bind(state, TEXT(state, "other_%s", role), write_word(state, "other"));
    }
    write_bind(state, "fetches", fetches);
    write_bind(state, "copies", copies);
    write_bind(state, "beats", TEXT(state, "%c", extreme->symbol));
    write_bind(state, "breaks_tie", extreme->prefers_later ? ">" : "<");
    return write_section(state, embedded_row_loop,
                         extreme->companions.count > 0 ? "extreme with index" : "extreme");
}

static const char *write_join(rewriter *state, const row_loop *shared, const update *result,
                              bool is_by_block)
{
    const char *own = write_node(state, result->target, NULL);
    if (is_by_block && result->companions.count > 0)
        PASS(state, "only a warp finds the index of an extreme");
    if (is_by_block)
        return TEXT(state, "%s = %s;", own,
                    update_write_block_join(state, result, JOIN_FOR_ALL,
                                            write_type_of_target(state, result->target), own));
    if (result->kind == UPDATE_EXTREME)
        return write_extreme_join(state, shared, result);
    write_bind(state, "own", own);
    const char *other = write_section(state, embedded_row_loop, "shuffle");
    write_bind(state, "join",
               result->kind == UPDATE_OPERATOR
                   ? TEXT(state, "%s %c= %s;", own, result->symbol, other)
                   : TEXT(state, "%s = %s;", own, update_write_join(state, result, own, other)));
    return write_section(state, embedded_row_loop, "fold");
}

static bool has_inner_loop(const row_loop *shared)
{
    FOR_EACH_NODE (each, shared->counted.body)
        if (each->kind == NODE_LOOP)
            return true;
    return false;
}

const char *row_loop_write(rewriter *state, const row_loop *shared, bool is_by_block,
                           unsigned unrolling)
{
    const counted_loop *counted = &shared->counted;
    const node *loop = counted->loop;
    const char *lane = write_word(state, "lane");
    replacement_list changes = {0};
    int64_t start;
    write_replace(state, &changes, counted->start,
                  value_read_literal(counted->start, &start) && start == 0 &&
                          !counted->start->first->is_from_macro &&
                          !counted->counter->type.is_deduced
                      ? lane
                      : TEXT(state, "%s + %s", write_operand(state, counted->start, "<<"), lane));
    write_replace(state, &changes, node_part(loop, LOOP_STEP),
                  TEXT(state, "%s += %s", write_name_of(state, counted->counter),
                       write_word(state, "lanes")));
    const char *lines = write_node(state, loop, &changes);
    if (loop->first == loop->mark && !has_inner_loop(shared))
        lines = TEXT(state, "#pragma unroll %u\n%s", unrolling, lines);
    FOR_EACH (const update, result, shared->results) {
        const char *identity = update_identity(result);
        if (identity && !starts_as(shared, result, identity)) {
            write_bind(state, "own", write_node(state, result->target, NULL));
            write_bind(state, "identity", identity);
            lines = write_lines(state, write_section(state, embedded_row_loop, "restart"), lines);
        }
        lines = write_lines(state, lines, write_join(state, shared, result, is_by_block));
    }
    return lines;
}
