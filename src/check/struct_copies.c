/* Copies of a whole struct, of which only some fields are used. */
#include "check/struct_copies.h"

static token_range find_line(const token_list *tokens, const code_place *place)
{
    const token *first = tokens->code.items + 1;
    while (first->kind != TOKEN_END && !code_place_holds(place, first))
        first++;
    const token *end = first;
    while (end->kind != TOKEN_END && code_place_holds(place, end))
        end++;
    return (token_range){first, end};
}

/* The variable's name, if the line is `Type name = array[index];` and no more. */
static const token *find_copy(token_range line)
{
    const token *word = line.first;
    while (word < line.end && word->kind == TOKEN_WORD)
        word++;
    bool is_copy = word >= line.first + 2 && word + 2 < line.end && token_is(word, "=") &&
                   word[1].kind == TOKEN_WORD && token_is(word + 2, "[") &&
                   token_after_group(word + 2) + 1 == line.end && token_is(line.end - 1, ";");
    for (const token *inner = word + 3; is_copy && inner < line.end; inner++)
        is_copy = token_compare(inner, word + 1) != 0;
    return is_copy ? word - 1 : NULL;
}

/* Any use but that of a field by its name may be of this one. */
static bool may_use(const token *copy, const token *field)
{
    int depth = 0;
    for (const token *word = copy + 1; word->kind != TOKEN_END && depth >= 0; word++) {
        depth += token_is(word, "{") - token_is(word, "}");
        if (token_compare(word, copy) != 0 || token_is_any(word - 1, ". ->"))
            continue;
        if (!token_is(word + 1, ".") || token_is(word - 1, "&") ||
            token_compare(word + 2, field) == 0 || token_is(word + 3, "("))
            return true;
    }
    return false;
}

/* The field of a statement that starts `array[index].field`, or NULL. */
static const token *find_stored_field(const token *statement, const token *array)
{
    if (token_compare(statement, array) != 0 || !token_is(statement + 1, "["))
        return NULL;
    const token *dot = token_after_group(statement + 1);
    return token_is(dot, ".") && dot[1].kind == TOKEN_WORD && !token_is(dot + 2, "(") ? dot + 1
                                                                                      : NULL;
}

bool struct_copy_ignores_write(const token_list *tokens, const code_place *read,
                               const code_place *write)
{
    const token *copy = find_copy(find_line(tokens, read));
    token_range stores = find_line(tokens, write);
    if (!copy || stores.first == stores.end)
        return false;
    for (const token *word = stores.first; word < stores.end; word++) {
        if (word > stores.first && (!token_is(word - 1, ";") || token_is(word, "}")))
            continue;
        const token *field = find_stored_field(word, copy + 2);
        if (!field || may_use(copy, field))
            return false;
    }
    return true;
}
