/* Whole numbers from expressions. */
#include "rewrite/evaluation.h"

#include "options/expression.h"
#include "rewrite/values.h"

/* Far beyond any index, and small enough that nothing here overflows. */
static const int64_t largest_operand = (int64_t)1 << 60;

static bool read_parameter(const rewriter *state, const node *expression, int64_t *value)
{
    const parameter *slot = rewriter_slot_of(state, expression);
    if (!slot || !parameter_is_integer(slot))
        return false;
    number exact = job_get_integer(state->subject->work, slot);
    *value = exact < (number)largest_operand ? (int64_t)exact : largest_operand;
    return true;
}

static bool read_template_argument(const rewriter *state, const node *variable, int64_t *value)
{
    const char *arguments = strchr(state->signature->name, '<');
    if (!lexeme_is(state->kernel->first, "template") || !arguments)
        return false;
    byte_span rest = {arguments + 1, strlen(arguments) - 2};
    const token *opening = state->written.entry->first + 1;
    for (token_range each = {0}; rest.data && token_next_element(opening, &each);) {
        byte_span argument = span_take(&rest, ',');
        uint64_t count;
        if (token_compare(token_seek(each.first, "= , >", "") - 1, &variable->mark->word) == 0 &&
            expression_count(argument, DIVIDE_DOWN, NULL, INT32_MAX, &count) == WW_OK) {
            *value = (int64_t)count;
            return true;
        }
    }
    return false;
}

static bool evaluate_variable(rewriter *state, const node *name, const thread_state *known,
                              int64_t *value)
{
    const node *variable = name->variable;
    for (size_t i = 0; i < known->count; i++) {
        if (known->variables[i] == variable) {
            *value = known->values[i];
            return true;
        }
    }
    if (variable->is_written || variable->type.numbers == CLASS_FLOAT ||
        node_contains(variable, name))
        return false;
    if (variable->scope == SCOPE_PARAMETER)
        return known->has_parameters && read_parameter(state, name, value);
    if (variable->scope == SCOPE_UNDECLARED && lexeme_is(variable->mark, "warpSize")) {
        *value = WARP_THREADS;
        return true;
    }
    if (variable->scope == SCOPE_UNDECLARED)
        return read_template_argument(state, variable, value);
    return value_follows_initialiser(variable) && evaluate(state, variable->value, known, value);
}

static bool evaluate_member(const rewriter *state, const node *member, const thread_state *known,
                            int64_t *value)
{
    int axis = value_position_axis(member, "blockDim");
    *value = axis >= 0 ? state->given->block[axis] : known->thread;
    return axis >= 0 || (known->has_thread && value_position_axis(member, "threadIdx") == 0) ||
           (known->has_parameters && read_parameter(state, member, value));
}

static bool compare(const token *mark, int64_t left, int64_t right, int64_t *value)
{
    const char *true_for = left < right ? "< <= !=" : left > right ? "> >= !=" : "<= >= ==";
    *value = token_is_any(mark, true_for);
    return token_is_any(mark, "< > <= >= == !=");
}

/* The mark may be an assignment's, such as `>>=`. */
static bool operate(const token *mark, int64_t left, int64_t right, int64_t *value)
{
    if (llabs(left) > largest_operand || llabs(right) > largest_operand)
        return false;
    if (token_is_any(mark, "* *="))
        return !__builtin_mul_overflow(left, right, value);
    if (token_is_any(mark, "<< <<="))
        return right >= 0 && right < 32 &&
               !__builtin_mul_overflow(left, (int64_t)1 << right, value);
    if (token_is_any(mark, "+ += ++"))
        *value = left + right;
    else if (token_is_any(mark, "- -= --"))
        *value = left - right;
    else if (token_is_any(mark, "/ /= %") && right != 0)
        *value = token_is(mark, "%") ? left % right : left / right;
    else if (token_is_any(mark, ">> >>=") && right >= 0 && right < 32)
        *value = left >> right;
    else if (token_is_any(mark, "& | ^"))
        *value = token_is(mark, "&")   ? left & right
                 : token_is(mark, "|") ? left | right
                                       : left ^ right;
    else if (token_is_any(mark, "&& ||"))
        *value = token_is(mark, "&&") ? left && right : left || right;
    else
        return compare(mark, left, right, value);
    return true;
}

bool evaluate(rewriter *state, const node *expression, const thread_state *known, int64_t *value)
{
    workspace_step(&state->space);
    expression = node_bare(expression);
    int64_t left;
    int64_t right;
    if (expression->variable)
        return evaluate_variable(state, expression, known, value);
    if (expression->kind == NODE_MEMBER)
        return evaluate_member(state, expression, known, value);
    if (expression->kind == NODE_CAST)
        return expression->type.numbers == CLASS_INTEGER &&
               evaluate(state, node_part(expression, 0), known, value);
    if (node_is(expression, NODE_UNARY, "! -"))
        return evaluate(state, node_part(expression, 0), known, &right) &&
               operate(&(token){.start = lexeme_is(expression->mark, "!") ? "==" : "-",
                                .length = lexeme_is(expression->mark, "!") ? 2 : 1},
                       0, right, value);
    if (expression->kind == NODE_BINARY)
        return evaluate(state, node_part(expression, 0), known, &left) &&
               evaluate(state, node_part(expression, 1), known, &right) &&
               operate(&expression->mark->word, left, right, value);
    return value_read_literal(expression, value);
}

bool evaluate_assignment(rewriter *state, const node *assignment, thread_state *known)
{
    bool is_declarator = assignment->kind == NODE_VARIABLE;
    bool is_step = node_is(assignment, NODE_UNARY, "++ --");
    if (!is_declarator && !is_step && assignment->kind != NODE_ASSIGN)
        return false;
    const node *variable = is_declarator ? assignment : node_variable(node_part(assignment, 0));
    const node *operand = is_declarator ? assignment->value : node_part(assignment, 1);
    int64_t value = 1;
    int64_t before;
    if (!variable || variable->type.numbers != CLASS_INTEGER || variable->type.is_shared ||
        (!is_step && (!operand || !evaluate(state, operand, known, &value))))
        return false;
    if (!is_declarator && !lexeme_is(assignment->mark, "=") &&
        !(evaluate(state, node_part(assignment, 0), known, &before) &&
          operate(&assignment->mark->word, before, value, &value)))
        return false;
    size_t place = 0;
    while (place < known->count && known->variables[place] != variable)
        place++;
    if (place == MOST_KNOWN_VARIABLES)
        return false;
    known->variables[place] = variable;
    known->values[place] = value;
    known->count = larger(known->count, place + 1);
    return true;
}

static const char *as_operand(rewriter *state, const node *expression)
{
    const char *spelt = evaluate_as_extent(state, expression);
    return spelt && strchr(spelt, ' ') ? TEXT(state, "(%s)", spelt) : spelt;
}

const char *evaluate_as_extent(rewriter *state, const node *expression)
{
    expression = node_bare(expression);
    const node *variable = expression->variable;
    const parameter *slot = rewriter_slot_of(state, expression);
    int64_t value;
    if (slot)
        return parameter_is_integer(slot) ? slot->name : NULL;
    if (value_position_axis(expression, "blockDim") >= 0)
        return NULL;
    if (variable && value_follows_initialiser(variable) && !node_contains(variable, expression))
        return variable->type.numbers == CLASS_FLOAT ? NULL
                                                     : evaluate_as_extent(state, variable->value);
    if (expression->kind == NODE_CAST && expression->type.numbers == CLASS_INTEGER)
        return evaluate_as_extent(state, node_part(expression, 0));
    if (!node_is(expression, NODE_BINARY, "+ - * / << >>"))
        return evaluate(state, expression, &(thread_state){0}, &value) && value >= 0
                   ? TEXT(state, "%lld", (long long)value)
                   : NULL;
    const char *left = as_operand(state, node_part(expression, 0));
    const char *right = as_operand(state, node_part(expression, 1));
    if (!left || !right)
        return NULL;
    if (!lexeme_is(expression->mark, "<< >>"))
        return TEXT(state, "%s %.*s %s", left, WORD_OF(expression->mark), right);
    if (!evaluate(state, node_part(expression, 1), &(thread_state){0}, &value) || value < 0 ||
        value > 30)
        return NULL;
    return TEXT(state, "%s %s %d", left, lexeme_is(expression->mark, "<<") ? "*" : "/", 1 << value);
}
