/* Reading and joining running results. */
#include "rewrite/updates.h"

#include "rewrite/values.h"
#include "rewrite/writing.h"

#include <embedded.h>

#define EXTREME_FUNCTIONS                                                                          \
    "max min fmax fmin fmaxf fminf umax umin llmax llmin ullmax ullmin __hmax __hmin"

/* Through a chain such as `a + total - b`. Returns how often the target is in it. */
static int read_chain(rewriter *state, const node *operand, bool is_negated, update *read)
{
    operand = node_bare(operand);
    bool is_sum = read->symbol == '+';
    if (!is_negated && nodes_equal(operand, read->target))
        return 1;
    if (node_is(operand, NODE_BINARY, is_sum ? "+ -" : TEXT(state, "%c", read->symbol)))
        return read_chain(state, node_part(operand, 0), is_negated, read) +
               read_chain(state, node_part(operand, 1), is_negated != lexeme_is(operand->mark, "-"),
                          read);
    read->subtracts |= is_negated;
    APPEND(&state->space, &read->terms, operand);
    return 0;
}

/* `test` is true where `candidate` takes the target's place, or with `is_negated` where not. */
static bool read_comparison(rewriter *state, const node *test, bool is_negated,
                            const node *candidate, update *read)
{
    test = node_bare(test);
    if (!node_is(test, NODE_BINARY, "< > <= >="))
        return false;
    bool is_first = nodes_equal(node_part(test, 0), candidate);
    if (!nodes_equal(node_part(test, !is_first), candidate) ||
        !nodes_equal(node_part(test, is_first), read->target))
        return false;
    read->kind = UPDATE_EXTREME;
    read->symbol = (lexeme_is(test->mark, "> >=") == is_first) != is_negated ? '>' : '<';
    read->prefers_later = lexeme_is(test->mark, "<= >=") != is_negated;
    read->lets_nan_in = is_negated;
    APPEND(&state->space, &read->terms, candidate);
    return true;
}

static bool read_call(rewriter *state, const node *call, update *read)
{
    bool is_fused = lexeme_is(call->mark, "fma fmaf __fmaf_rn") && call->parts.count == 3;
    if (!is_fused && (!lexeme_is(call->mark, EXTREME_FUNCTIONS) || call->parts.count != 2))
        return false;
    size_t own = is_fused ? 2 : nodes_equal(node_part(call, 1), read->target);
    for (size_t i = 0; i < call->parts.count; i++)
        if (i != own)
            APPEND(&state->space, &read->terms, node_part(call, i));
    read->kind = is_fused ? UPDATE_OPERATOR : UPDATE_FUNCTION;
    read->symbol = is_fused ? '+' : '\0';
    read->function = call;
    return nodes_equal(node_part(call, own), read->target);
}

static bool read_assignment(rewriter *state, const node *assignment, update *read)
{
    if (!node_is(assignment, NODE_UNARY, "++ --") &&
        !node_is(assignment, NODE_ASSIGN, "= += -= *= &= |= ^="))
        return false;
    read->target = node_part(assignment, 0);
    const node *value = node_bare(node_part(assignment, 1));
    const node *operation = lexeme_is(assignment->mark, "=") ? value : assignment;
    read->symbol = *operation->mark->word.start == '-' ? '+' : *operation->mark->word.start;
    if (operation == assignment) {
        read->subtracts = lexeme_is(assignment->mark, "-= --");
        if (value)
            APPEND(&state->space, &read->terms, value);
        return true;
    }
    if (node_is(value, NODE_LITERAL, "0 1 false true")) {
        read->kind = UPDATE_FLAG;
        read->symbol = lexeme_is(value->mark, "1 true") ? '1' : '0';
        return true;
    }
    if (value->kind == NODE_CALL)
        return !value->is_method && read_call(state, value, read);
    if (value->kind == NODE_CHOICE) {
        bool keeps_if_true = nodes_equal(node_part(value, 1), read->target);
        return nodes_equal(node_part(value, keeps_if_true ? 1 : 2), read->target) &&
               read_comparison(state, node_part(value, 0), keeps_if_true,
                               node_part(value, keeps_if_true ? 2 : 1), read);
    }
    return node_is(value, NODE_BINARY, "+ - * & | ^") && read_chain(state, value, false, read) == 1;
}

static bool gather_assignments(rewriter *state, const node *whole, node_list *assignments)
{
    whole = node_bare(whole);
    if (node_is(whole, NODE_ASSIGN, "=")) {
        APPEND(&state->space, assignments, whole);
        return true;
    }
    bool is_sequence = whole->kind == NODE_BLOCK || whole->kind == NODE_EXPRESSION ||
                       node_is(whole, NODE_BINARY, ",");
    for (size_t i = 0; is_sequence && i < whole->parts.count; i++)
        is_sequence = gather_assignments(state, node_part(whole, i), assignments);
    return is_sequence;
}

bool update_read_branch(rewriter *state, const node *branch, const node *test, update *read)
{
    *read = (update){.statement = branch};
    node_list assignments = {0};
    if (node_part(branch, 2) || !gather_assignments(state, node_part(branch, 1), &assignments))
        return false;
    FOR_EACH (const node *, each, assignments) {
        read->target = node_part(*each, 0);
        if (!read_comparison(state, test, false, node_part(*each, 1), read))
            continue;
        FOR_EACH (const node *, other, assignments) {
            if (other == each)
                continue;
            APPEND(&state->space, &read->companions, *other);
            APPEND(&state->space, &read->terms, node_part(*other, 1));
        }
        return true;
    }
    return false;
}

bool update_read(rewriter *state, const node *statement, update *read)
{
    *read = (update){.statement = statement};
    bool is_read = statement->kind == NODE_IF
                       ? update_read_branch(state, statement, node_part(statement, 0), read)
                       : statement->kind == NODE_EXPRESSION &&
                             read_assignment(state, node_bare(node_part(statement, 0)), read);
    for (size_t i = 0; is_read && i < read->terms.count; i++)
        is_read = !value_has_effects(state, read->terms.items[i]);
    return is_read;
}

bool updates_are_alike(const update *first, const update *second)
{
    return first->kind == second->kind && first->symbol == second->symbol &&
           first->companions.count + second->companions.count == 0 &&
           (first->kind != UPDATE_FUNCTION ||
            token_compare(&first->function->mark->word, &second->function->mark->word) == 0);
}

/* Whether the target's type may not hold what a step makes of that term. */
static bool cuts_short(rewriter *state, const update *step, const node *operand)
{
    number_class held = value_class(state, step->target);
    number_class added = value_class(state, operand);
    bool selects = step->kind != UPDATE_OPERATOR;
    bool narrows = value_is_wide(operand) && !value_is_wide(step->target);
    if (held == CLASS_FLOAT || held == CLASS_OTHER)
        return held == CLASS_FLOAT && added == CLASS_FLOAT && narrows && step->companions.count > 0;
    return added == CLASS_FLOAT || added == CLASS_OTHER ||
           (selects && (narrows || (held == CLASS_NARROW && added == CLASS_INTEGER)));
}

void update_allow_reordering(rewriter *state, const update *reordered)
{
    /* The terms after the first are then its companions'. */
    size_t count = reordered->companions.count > 0 ? 1 : reordered->terms.count;
    for (size_t i = 0; i < count; i++)
        if (cuts_short(state, reordered, reordered->terms.items[i]))
            DECLINE(state, reordered->statement,
                    "`%s` cuts each step short, so their order matters",
                    write_node(state, reordered->target, NULL));
    number_class numbers = value_class(state, reordered->target);
    bool is_whole = numbers == CLASS_INTEGER || numbers == CLASS_NARROW;
    state->reorders |= !is_whole && (reordered->kind == UPDATE_OPERATOR || reordered->lets_nan_in);
}

const char *update_identity(const update *asked)
{
    if (asked->kind != UPDATE_OPERATOR || asked->symbol == '&' || asked->symbol == '|')
        return NULL;
    return asked->symbol == '*' ? "1" : "0";
}

const char *update_write_join(rewriter *state, const update *joined, const char *first,
                              const char *second)
{
    if (joined->kind == UPDATE_OPERATOR)
        return TEXT(state, "%s %c %s", first, joined->symbol, second);
    if (joined->kind == UPDATE_FLAG)
        return TEXT(state, "%s == %c ? %c : %s", second, joined->symbol, joined->symbol, first);
    if (joined->kind == UPDATE_EXTREME)
        return TEXT(state, "%s %c %s ? %s : %s", second, joined->symbol, first, second, first);
    const node *call = joined->function;
    const char *name = call->first->is_foreign
                           ? TEXT(state, "%.*s", WORD_OF(call->mark))
                           : spelling_of_range(&state->space, call->first, call->mark + 1, NULL);
    return TEXT(state, "%s(%s, %s)", name, first, second);
}

const char *update_write_block_join(rewriter *state, const update *joined, join_receivers receivers,
                                    const char *type, const char *value)
{
    bool is_for_all = receivers == JOIN_FOR_ALL;
    write_bind(state, "helper",
               write_new_name(state, is_for_all ? "combine_in_block" : "combine_in_first_thread"));
    write_bind(state, "by_warps", write_section(state, embedded_updates, "by warps"));
    write_helper(state, embedded_updates, is_for_all ? "for all" : "for first");
    write_bind(state, "type", type);
    write_bind(state, "value", value);
    write_bind(state, "joined", update_write_join(state, joined, "a", "b"));
    return write_section(state, embedded_updates, "call");
}
