/* What an expression's value is made of, and what it depends on. */
#include "rewrite/values.h"

#include <errno.h>

int value_position_axis(const node *asked, const char *variables)
{
    const node *object =
        node_is(asked, NODE_MEMBER, "x y z") ? node_variable(node_part(asked, 0)) : NULL;
    bool matches =
        object && object->scope == SCOPE_UNDECLARED && lexeme_is(object->mark, variables);
    return matches ? *asked->mark->word.start - 'x' : -1;
}

bool value_read_literal(const node *asked, int64_t *value)
{
    asked = node_bare(asked);
    char digits[32];
    if (!asked || asked->kind != NODE_LITERAL || asked->mark->word.kind != TOKEN_NUMBER ||
        !FORMAT(digits, "%.*s", WORD_OF(asked->mark)))
        return false;
    char *suffix;
    errno = 0;
    *value = strtoll(digits, &suffix, 0);
    return errno == 0 && suffix[strspn(suffix, "uUlL")] == '\0';
}

const node *value_atom(rewriter *state, const node *expression)
{
    expression = node_bare(expression);
    if (expression->variable)
        return expression->variable;
    FOR_EACH (const node *, atom, state->atoms)
        if (nodes_equal(*atom, expression))
            return *atom;
    APPEND(&state->space, &state->atoms, expression);
    return expression;
}

static bool reads_memory(const node *asked)
{
    return asked->kind == NODE_INDEX || node_is(asked, NODE_UNARY, "*") ||
           (asked->kind == NODE_MEMBER && lexeme_is(asked->mark - 1, "->"));
}

bool value_follows_initialiser(const node *variable)
{
    if (!variable->value || variable->is_written || variable->is_opaque)
        return false;
    const node *scope = variable->parent ? variable->parent->parent : NULL;
    FOR_EACH_NODE (each, variable->value)
        if (each->variable && !each->variable->is_opaque && node_writes(scope, each->variable))
            return false;
    return true;
}

static bool holds_index(const type_facts *type)
{
    return type->pointer_depth == 0 && type->dimension_count == 0 &&
           (type->numbers == CLASS_INTEGER || type->numbers == CLASS_OTHER);
}

static bool is_arithmetic(const node *expression)
{
    FOR_EACH_NODE (each, expression)
        if (reads_memory(each) || (each->kind == NODE_CALL && !each->inlined &&
                                   !lexeme_is(each->mark, "__mul24 __umul24")))
            return false;
    return true;
}

static polynomial value_of_operation(rewriter *state, const node *operation)
{
    polynomial left = value_of(state, node_part(operation, 0));
    polynomial right = value_of(state, node_part(operation, 1));
    int64_t dividend;
    int64_t operand;
    if (lexeme_is(operation->mark, "+ -"))
        return polynomial_add(&left, lexeme_is(operation->mark, "+") ? 1 : -1, &right);
    if (lexeme_is(operation->mark, "* __mul24 __umul24"))
        return polynomial_multiply(&left, &right);
    if (!polynomial_is_number(&right, &operand) || operand <= 0)
        return (polynomial){.is_unknown = true};
    if (lexeme_is(operation->mark, "<<") && operand < 32)
        return polynomial_add(&(polynomial){0}, (int64_t)1 << operand, &left);
    if (lexeme_is(operation->mark, "/") && polynomial_is_number(&left, &dividend))
        return polynomial_of_number(dividend / operand);
    return (polynomial){.is_unknown = true};
}

polynomial value_of(rewriter *state, const node *expression)
{
    workspace_step(&state->space);
    expression = node_bare(expression);
    const node *variable = expression->variable;
    polynomial value = {.is_unknown = true};
    int64_t literal;
    if (value_read_literal(expression, &literal)) {
        value = polynomial_of_number(literal);
    } else if (variable && holds_index(&variable->type) && value_follows_initialiser(variable) &&
               is_arithmetic(variable->value) &&
               value_class(state, variable->value) != CLASS_FLOAT) {
        value = value_of(state, variable->value);
    } else if (node_is(expression, NODE_UNARY, "-")) {
        value = value_of(state, node_part(expression, 0));
        value = polynomial_add(&(polynomial){0}, -1, &value);
    } else if (expression->kind == NODE_CAST && holds_index(&expression->type) &&
               value_class(state, node_part(expression, 0)) != CLASS_FLOAT) {
        value = value_of(state, node_part(expression, 0));
    } else if (node_is(expression, NODE_BINARY, "+ - * / <<") ||
               (node_is(expression, NODE_CALL, "__mul24 __umul24") &&
                expression->parts.count == 2)) {
        value = value_of_operation(state, expression);
    }
    return value.is_unknown ? polynomial_of_atom(value_atom(state, expression)) : value;
}

typedef bool (*node_test)(rewriter *state, const node *each, const node *argument);

static bool depends_on(rewriter *state, const node *expression, node_test test,
                       const node *argument);

static bool variable_depends_on(rewriter *state, const node *variable, node_test test,
                                const node *argument)
{
    if (variable->is_opaque || node_list_has(&state->followed, variable))
        return false;
    APPEND(&state->space, &state->followed, variable);
    bool depends = variable->value && depends_on(state, variable->value, test, argument);
    const node *scope = variable->is_written ? state->body : NULL;
    FOR_EACH_NODE (each, scope)
        if (!depends && each->kind == NODE_ASSIGN && node_variable(node_part(each, 0)) == variable)
            depends = depends_on(state, node_part(each, 1), test, argument);
    state->followed.count--;
    return depends;
}

/* Whether any of its nodes passes, or any of those of the values that its variables are given. */
static bool depends_on(rewriter *state, const node *expression, node_test test,
                       const node *argument)
{
    if (expression->kind == NODE_VARIABLE)
        return test(state, expression, argument) ||
               variable_depends_on(state, expression, test, argument);
    FOR_EACH_NODE (each, expression) {
        workspace_step(&state->space);
        if (each->variable ? depends_on(state, each->variable, test, argument)
                           : test(state, each, argument))
            return true;
    }
    return false;
}

static bool is_atom(rewriter *state, const node *each, const node *atom)
{
    (void)state;
    return each == atom || (atom->kind != NODE_VARIABLE && nodes_equal(each, atom));
}

bool value_mentions(rewriter *state, const node *expression, const node *atom)
{
    return depends_on(state, expression, is_atom, atom);
}

static bool is_node(rewriter *state, const node *each, const node *needed)
{
    (void)state;
    return each == needed;
}

bool value_needs_node(rewriter *state, const node *expression, const node *needed)
{
    return depends_on(state, expression, is_node, needed);
}

static bool tells_thread(rewriter *state, const node *each, const node *unused)
{
    (void)state;
    (void)unused;
    return each->is_opaque || value_position_axis(each, "threadIdx blockIdx") >= 0;
}

bool value_varies_by_thread(rewriter *state, const node *expression)
{
    return depends_on(state, expression, tells_thread, NULL);
}

static bool is_grid_size(rewriter *state, const node *each, const node *unused)
{
    (void)state;
    (void)unused;
    return value_position_axis(each, "gridDim") >= 0;
}

bool value_depends_on_grid(rewriter *state, const node *expression)
{
    return depends_on(state, expression, is_grid_size, NULL);
}

static bool is_array_written_in(const rewriter *state, const node *array, const node *scope)
{
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->array == array && each->is_written && node_contains(scope, each->element))
            return true;
    return false;
}

static bool is_variable_steady(rewriter *state, const node *variable, const node *scope,
                               const node *counter)
{
    if (variable == counter || variable->is_opaque)
        return true;
    if (node_writes(scope, variable))
        return false;
    return !node_contains(scope, variable) || variable->scope == SCOPE_PARAMETER ||
           (variable->value && value_is_steady(state, variable->value, scope, counter));
}

bool value_is_steady(rewriter *state, const node *expression, const node *scope,
                     const node *counter)
{
    if (expression->kind == NODE_VARIABLE)
        return is_variable_steady(state, expression, scope, counter);
    FOR_EACH_NODE (each, expression) {
        workspace_step(&state->space);
        if (each->variable && (node_contains(each->variable, each) ||
                               !is_variable_steady(state, each->variable, scope, counter)))
            return false;
    }
    FOR_EACH (const memory_access, each, state->accesses)
        if (node_contains(expression, each->element) &&
            is_array_written_in(state, each->array, scope))
            return false;
    return true;
}

bool value_is_uniform(rewriter *state, const node *expression)
{
    return !value_varies_by_thread(state, expression) &&
           value_is_steady(state, expression, state->kernel, NULL);
}

bool value_has_effects(const rewriter *state, const node *expression)
{
    FOR_EACH_NODE (each, expression)
        if (each->kind == NODE_NAME && each->is_written)
            return true;
    FOR_EACH (const memory_access, each, state->accesses)
        if (each->is_written && node_contains(expression, each->element))
            return true;
    return false;
}

static number_class widest_class(rewriter *state, const node *whole, size_t first_part)
{
    number_class widest = CLASS_INTEGER;
    for (size_t i = first_part; i < whole->parts.count; i++) {
        number_class each = value_class(state, node_part(whole, i));
        if (each == CLASS_FLOAT || (each == CLASS_OTHER && widest == CLASS_INTEGER))
            widest = each;
    }
    return widest;
}

static number_class class_of_slot(const parameter *slot)
{
    if (element_info(slot->type)->is_float)
        return CLASS_FLOAT;
    return element_info(slot->type)->size_bytes < sizeof(int) ? CLASS_NARROW : CLASS_INTEGER;
}

/* A template's type is what the parameters of this instance show it to be. */
static number_class class_of_variable(const rewriter *state, const node *variable)
{
    const type_facts *type = &variable->type;
    if (variable->scope == SCOPE_UNDECLARED && lexeme_is(variable->mark, "warpSize"))
        return CLASS_INTEGER;
    if (type->numbers != CLASS_OTHER || !type->first)
        return type->numbers;
    FOR_EACH (node *, each, state->kernel->parts) {
        const parameter *slot =
            (*each)->kind == NODE_VARIABLE ? rewriter_slot_of(state, *each) : NULL;
        if (slot && slot->type != WW_TYPE_BYTES && slot->lanes == 1 &&
            token_compare(&(*each)->type.end[-1].word, &type->end[-1].word) == 0 &&
            !lexeme_is(type->end - 1, "const >"))
            return class_of_slot(slot);
    }
    return CLASS_OTHER;
}

static number_class class_of_member(const rewriter *state, const node *member)
{
    const parameter *slot = rewriter_slot_of(state, member);
    if (slot && slot->type != WW_TYPE_BYTES)
        return class_of_slot(slot);
    return value_position_axis(member, POSITION_VARIABLES) >= 0 ? CLASS_INTEGER : CLASS_OTHER;
}

number_class value_class(rewriter *state, const node *expression)
{
    workspace_step(&state->space);
    const node *variable = expression->variable;
    int64_t literal;
    if (variable && variable->type.is_deduced && variable->value &&
        !node_contains(variable, expression))
        return value_class(state, variable->value);
    if (variable)
        return class_of_variable(state, variable);
    if (expression->kind == NODE_CAST ||
        (expression->callee && expression->type.numbers != CLASS_OTHER))
        return expression->type.numbers;
    if (expression->inlined)
        return value_class(state, expression->inlined);
    if (expression->kind == NODE_LITERAL)
        return expression->mark->word.kind != TOKEN_NUMBER ||
                       value_read_literal(expression, &literal)
                   ? CLASS_INTEGER
                   : CLASS_FLOAT;
    if (expression->kind == NODE_MEMBER)
        return class_of_member(state, expression);
    if (node_is(expression, NODE_BINARY, "< > <= >= == != && || & | ^ << >> %") ||
        node_is(expression, NODE_UNARY, "! ~") ||
        node_is(expression, NODE_CALL, "__popc* __clz* __ffs* __mul24 __umul24 is* signbit"))
        return CLASS_INTEGER;
    if (expression->kind == NODE_CALL && !lexeme_is(expression->mark, "min max abs __ldg"))
        return expression->callee ? CLASS_OTHER : CLASS_FLOAT;
    if (expression->kind == NODE_LIST)
        return CLASS_OTHER;
    if (expression->kind == NODE_INDEX || expression->kind == NODE_GROUP)
        return value_class(state, node_part(expression, 0));
    return widest_class(state, expression, expression->kind == NODE_CHOICE);
}

static bool is_free_of(rewriter *state, const polynomial *asked, const node *atom,
                       const node *scope)
{
    for (const term *each = asked->terms; each < asked->terms + asked->count; each++)
        for (size_t i = 0; i < each->atom_count; i++)
            if (value_mentions(state, each->atoms[i], atom) ||
                (scope && !value_is_steady(state, each->atoms[i], scope, NULL)))
                return false;
    return !asked->is_unknown;
}

index_step index_step_of(rewriter *state, const polynomial *index, const node *atom,
                         const node *scope)
{
    polynomial factor;
    polynomial rest;
    polynomial_divide(index, atom, &factor, &rest);
    index_step step = {.is_linear = is_free_of(state, &factor, atom, scope) &&
                                    is_free_of(state, &rest, atom, scope)};
    step.is_literal = step.is_linear && polynomial_is_number(&factor, &step.elements);
    step.is_none = step.is_literal && step.elements == 0;
    return step;
}

bool value_is_wide(const node *expression)
{
    expression = node_bare(expression);
    const node *variable = expression->variable;
    if (variable && variable->type.is_deduced && variable->value &&
        !node_contains(variable, expression))
        return value_is_wide(variable->value);
    if (variable || expression->kind == NODE_CAST)
        return (variable ? variable : expression)->type.is_wide;
    size_t count = expression->kind == NODE_INDEX ? 1 : expression->parts.count;
    for (size_t i = expression->kind == NODE_CHOICE; i < count; i++)
        if (value_is_wide(node_part(expression, i)))
            return true;
    return false;
}
