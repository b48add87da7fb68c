/* Questions about a syntax tree's shape. */
#include "syntax/tree.h"

bool node_list_has(const node_list *list, const node *sought)
{
    FOR_EACH (const node *, each, *list)
        if (*each == sought)
            return true;
    return false;
}

int node_line(const node *asked)
{
    while (asked->mark->is_foreign && asked->parent)
        asked = asked->parent;
    return asked->mark->word.line;
}

const node *node_bare(const node *wrapped)
{
    while (wrapped && (wrapped->kind == NODE_GROUP || wrapped->inlined))
        wrapped = wrapped->inlined ? wrapped->inlined : node_part(wrapped, 0);
    return wrapped;
}

const node *node_variable(const node *asked)
{
    asked = node_bare(asked);
    return asked ? asked->variable : NULL;
}

const node *node_enclosing(const node *inner, node_kind kind)
{
    do
        inner = inner->parent;
    while (inner && inner->kind != kind);
    return inner;
}

const node *node_statement_of(const node *inner)
{
    while (!node_is_statement(inner))
        inner = inner->parent;
    return inner;
}

bool node_is_in_loop_header(const node *statement)
{
    return statement->kind == NODE_LOOP || (statement->parent->kind == NODE_LOOP &&
                                            statement == node_part(statement->parent, LOOP_START));
}

const node *node_lone_statement(const node *wrapped)
{
    while (wrapped && wrapped->kind == NODE_BLOCK && wrapped->parts.count == 1)
        wrapped = node_part(wrapped, 0);
    return wrapped;
}

const node *node_neighbour(const node *statement, int direction)
{
    const node *block = statement->parent;
    for (size_t i = 0; block->kind == NODE_BLOCK && i < block->parts.count; i++)
        if (block->parts.items[i] == statement)
            return node_part(block, i + (size_t)direction);
    return NULL;
}

bool lexemes_equal(const lexeme *first, const lexeme *end, const lexeme *other,
                   const lexeme *other_end)
{
    for (; first < end && other < other_end; first++, other++)
        if (token_compare(&first->word, &other->word) != 0)
            return false;
    return first == end && other == other_end;
}

const lexeme *node_call_opening(const node *call)
{
    const lexeme *next = call->mark + 1;
    return lexeme_is(next, "<") ? lexeme_after_group(next) : next;
}

bool nodes_equal(const node *first, const node *second)
{
    first = node_bare(first);
    second = node_bare(second);
    if (first == second || !first || !second || first->kind == NODE_VARIABLE)
        return first == second;
    if (first->kind != second->kind || first->variable != second->variable ||
        first->parts.count != second->parts.count ||
        token_compare(&first->mark->word, &second->mark->word) != 0)
        return false;
    if (first->kind == NODE_LITERAL)
        return lexemes_equal(first->first, first->end, second->first, second->end);
    if (first->kind == NODE_CALL && !first->is_method &&
        !lexemes_equal(first->first, node_call_opening(first), second->first,
                       node_call_opening(second)))
        return false;
    if (first->kind == NODE_CAST &&
        !lexemes_equal(first->type.first, first->type.end, second->type.first, second->type.end))
        return false;
    for (size_t i = 0; i < first->parts.count; i++)
        if (!nodes_equal(first->parts.items[i], second->parts.items[i]))
            return false;
    return true;
}

const node *node_find_name(const node *root, const node *variable)
{
    FOR_EACH_NODE (each, root)
        if (each->variable == variable)
            return each;
    return NULL;
}

bool node_writes(const node *root, const node *variable)
{
    FOR_EACH_NODE (each, root)
        if (each->variable == variable && each->is_written)
            return true;
    return false;
}

const node *node_jump_target(const node *jump)
{
    const node *target = jump->parent;
    while (target->kind != NODE_FUNCTION &&
           !(target->kind == NODE_LOOP && !lexeme_is(jump->mark, "return")) &&
           !(target->kind == NODE_SWITCH && lexeme_is(jump->mark, "break")))
        target = target->parent;
    return target;
}

const node *node_find_exit(const node *root)
{
    FOR_EACH_NODE (each, root)
        if (each->kind == NODE_JUMP && !node_contains(root, node_jump_target(each)))
            return each;
    return NULL;
}
