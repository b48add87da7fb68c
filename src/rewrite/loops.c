/* Loops that count. */
#include "rewrite/loops.h"

#include "rewrite/values.h"
#include "rewrite/writing.h"

bool upper_limit_read(const node *test, bool is_negated, upper_limit *limit)
{
    test = node_bare(test);
    if (!node_is(test, NODE_BINARY, "< <= > >="))
        return false;
    bool is_reversed = lexeme_is(test->mark, "> >=") != is_negated;
    *limit = (upper_limit){node_part(test, is_reversed), node_part(test, !is_reversed),
                           lexeme_is(test->mark, "<= >=") != is_negated};
    return true;
}

bool loop_step_read(rewriter *state, const node *step, loop_step *read)
{
    step = node_bare(step);
    if (!node_is(step, NODE_UNARY, "++") && !node_is(step, NODE_ASSIGN, "+= ="))
        return false;
    read->variable = node_bare(node_part(step, 0))->variable;
    if (!read->variable)
        return false;
    read->amount =
        step->kind == NODE_UNARY ? polynomial_of_number(1) : value_of(state, node_part(step, 1));
    polynomial own = polynomial_of_atom(read->variable);
    if (lexeme_is(step->mark, "="))
        read->amount = polynomial_add(&read->amount, -1, &own);
    return true;
}

const node *loop_counter_of(rewriter *state, const node *loop)
{
    return loop_step_counter(state, node_part(loop, LOOP_STEP));
}

const node *loop_step_counter(rewriter *state, const node *expression)
{
    loop_step step;
    int64_t amount;
    return loop_step_read(state, expression, &step) &&
                   polynomial_is_number(&step.amount, &amount) && amount == 1
               ? step.variable
               : NULL;
}

/* What the loop's first clause gives the counter, if it does nothing else. */
static const node *start_of(const node *loop, const node *counter)
{
    const node *clause = node_part(loop, LOOP_START);
    const node *only = clause && clause->parts.count == 1 ? node_part(clause, 0) : NULL;
    if (only == counter)
        return counter->value && counter->value->kind != NODE_LIST ? counter->value : NULL;
    return node_is(only, NODE_ASSIGN, "=") && node_variable(node_part(only, 0)) == counter
               ? node_part(only, 1)
               : NULL;
}

static bool is_counted_by_a_loop(const node *name)
{
    for (const node *loop = node_enclosing(name, NODE_LOOP); loop;
         loop = node_enclosing(loop, NODE_LOOP))
        if (start_of(loop, name->variable))
            return !node_contains(start_of(loop, name->variable), name);
    return false;
}

counted_loop counted_loop_read(rewriter *state, const node *loop)
{
    counted_loop read = {
        .loop = loop, .body = node_part(loop, LOOP_BODY), .counter = loop_counter_of(state, loop)};
    read.start = read.counter ? start_of(loop, read.counter) : NULL;
    if (!read.start || !upper_limit_read(node_part(loop, LOOP_CONDITION), false, &read.limit) ||
        node_variable(read.limit.value) != read.counter || node_writes(read.body, read.counter) ||
        read.counter->type.numbers == CLASS_NARROW || read.counter->type.numbers == CLASS_FLOAT ||
        read.counter->type.pointer_depth > 0 || value_has_effects(state, read.start))
        DECLINE(state, loop, "the loop does not simply count up to a bound");
    if (!value_is_steady(state, read.limit.bound, loop, NULL))
        DECLINE(state, loop, "the loop's bound changes as it runs");
    if (!value_is_steady(state, read.start, read.body, NULL))
        DECLINE(state, loop, "the loop changes what it starts from");
    FOR_EACH_NODE (each, state->body)
        if (each->variable == read.counter && !is_counted_by_a_loop(each))
            DECLINE(state, each, "`%.*s` is used after its loop", WORD_OF(each->mark));
    FOR_EACH_NODE (each, read.body)
        if (node_is(each, NODE_JUMP, "break return") && node_contains(node_jump_target(each), loop))
            DECLINE(state, each, "a `%.*s` ends the loop early", WORD_OF(each->mark));
    return read;
}

polynomial loop_first_value(rewriter *state, const counted_loop *counted, const polynomial *value,
                            polynomial *step)
{
    polynomial rest;
    polynomial_divide(value, counted->counter, step, &rest);
    polynomial start = value_of(state, counted->start);
    polynomial offset = polynomial_multiply(step, &start);
    return polynomial_add(&rest, 1, &offset);
}

const char *upper_limit_write_end(rewriter *state, const node *bound, bool is_inclusive,
                                  const char *beside)
{
    if (!is_inclusive)
        return write_operand(state, bound, beside);
    return TEXT(state, string_equal(beside, "<") ? "%s + 1" : "(%s + 1)",
                write_operand(state, bound, "<<"));
}
