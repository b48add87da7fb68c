/* The steps that all the parsers take. */
#include "syntax/parser.h"

enum { DEEPEST_NESTING = 400 };

void parser_refuse(const parser *state)
{
    workspace_refuse(state->space, state->cursor->word.line,
                     "the code at `%.*s` is beyond its reader", WORD_OF(state->cursor));
}

bool parser_accept(parser *state, const char *patterns)
{
    bool matches = lexeme_is(state->cursor, patterns);
    state->cursor += matches;
    return matches;
}

void parser_expect(parser *state, const char *patterns)
{
    if (!parser_accept(state, patterns))
        parser_refuse(state);
}

void parser_skip_group(parser *state)
{
    const lexeme *after =
        lexeme_is(state->cursor, "( [ { <") ? lexeme_after_group(state->cursor) : NULL;
    if (!after)
        parser_refuse(state);
    state->cursor = after;
}

node *parser_open(parser *state, node_kind kind, node *left)
{
    node *opened = workspace_allocate(state->space, sizeof *opened);
    opened->kind = kind;
    opened->first = left ? left->first : state->cursor;
    opened->mark = state->cursor;
    if (left)
        parser_add_part(state, opened, left);
    return opened;
}

node *parser_close(const parser *state, node *opened)
{
    opened->end = state->cursor;
    return opened;
}

void parser_add_part(parser *state, node *whole, node *part)
{
    APPEND(state->space, &whole->parts, part);
    if (part)
        part->parent = whole;
}

void parser_descend(parser *state)
{
    if (++state->depth > DEEPEST_NESTING)
        workspace_refuse(state->space, state->cursor->word.line, "it is nested too deeply");
}

node *parser_find_variable(const parser *state, const lexeme *name)
{
    for (size_t i = state->visible.count; i-- > 0;)
        if (token_compare(&state->visible.items[i]->mark->word, &name->word) == 0)
            return state->visible.items[i];
    return NULL;
}

const item *parser_find_item(const source_slice *expanded, const token *name, item_kind kind,
                             size_t *count)
{
    const name_index *names = &expanded->items.names;
    const item *first = NULL;
    *count = 0;
    for (size_t place = names_find(names, name); names_match(names, place, name); place++) {
        const item *found = &expanded->items.items.items[names->items[place].item];
        if (found->kind != kind || (kind == ITEM_FUNCTION && !found->body))
            continue;
        first = first ? first : found;
        ++*count;
    }
    return first;
}
