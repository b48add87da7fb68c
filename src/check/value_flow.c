/* Where a value goes: what a flag or a ticket decides, and which fields of a copy are used. */
#include "check/value_flow.h"

#include <stdlib.h>

enum { IS_CONDITION = 1, IS_FOLLOWED = 2, LONGEST_CHAIN = 8 };

/* The code, with those marks for each token. */
typedef struct marked_code {
    const token *first;
    unsigned char *marks;
} marked_code;

static const token *after_statement(const token *word)
{
    word = token_seek(word, "{ ;", "(");
    if (word->kind == TOKEN_END)
        return word;
    return token_is(word, "{") ? token_after_group(word) : word + 1;
}

static bool has_step(const token *head)
{
    const token *end = token_after_group(head);
    const token *step = end - 1;
    while (step > head && !token_is(step, ";"))
        step--;
    return step == head || tokens_contain(step, end, "+ - =");
}

/* The loop at `keyword`, if it has no step of its own. Empty for any other token. */
static token_range find_open_loop(const token *keyword)
{
    bool is_open =
        token_is_any(keyword, "while do") ||
        (token_is(keyword, "for") && token_is(keyword + 1, "(") && !has_step(keyword + 1));
    return (token_range){keyword, is_open ? after_statement(keyword + 1) : keyword};
}

static void mark_range(const marked_code *code, const token *first, const token *end)
{
    for (const token *word = first; word < end; word++)
        code->marks[word - code->first] |= IS_CONDITION;
}

static void mark_loop_conditions(const marked_code *code)
{
    for (const token *keyword = code->first; keyword->kind != TOKEN_END; keyword++) {
        token_range loop = find_open_loop(keyword);
        for (const token *word = loop.first; word < loop.end; word++) {
            bool is_test = word == keyword || token_is(word, "if");
            if (is_test && token_is(word + 1, "("))
                mark_range(code, word + 1, token_after_group(word + 1));
        }
    }
}

/* The conditions of branches and loops, and any statement that compares for equality. */
static void mark_all_tests(const marked_code *code)
{
    const token *statement = code->first;
    for (const token *word = code->first; word->kind != TOKEN_END; word++) {
        if (token_is_any(word, "if while switch") && token_is(word + 1, "("))
            mark_range(code, word + 1, token_after_group(word + 1));
        else if (token_is_any(word, "= ! < >") && token_is(word + 1, "="))
            mark_range(code, statement, after_statement(statement));
        else if (token_is_any(word, "; { }"))
            statement = word + 1;
    }
}

/* The name of the function that holds the token, and where that ends. */
static token_range find_function(const marked_code *code, const token *inside)
{
    const token *name = NULL;
    for (const token *word = code->first; word < inside;) {
        bool is_group = token_is(word, "(") || (name && token_is(word, "{"));
        const token *next = is_group ? token_after_group(word) : word + 1;
        if (is_group && next > inside)
            return (token_range){name, next};
        if (token_is(word, "(") && word[-1].kind == TOKEN_WORD)
            name = word - 1;
        if (token_is_any(word, "; { }"))
            name = NULL;
        word = next;
    }
    return (token_range){NULL, inside};
}

static bool reaches_condition(const marked_code *code, const token *use, unsigned steps);

static bool any_reaches_condition(const marked_code *code, const token *name, token_range range,
                                  unsigned steps)
{
    for (const token *word = range.first; word != range.end && word->kind != TOKEN_END; word++)
        if (token_compare(word, name) == 0 && reaches_condition(code, word, steps + 1))
            return true;
    return false;
}

/* The variable or the array that a plain `=` sets. NULL for any other token. */
static const token *find_assigned(const token *mark)
{
    if (!token_is(mark, "=") || token_is(mark + 1, "="))
        return NULL;
    const token *name = mark - 1;
    for (int depth = 0; name->kind != TOKEN_END && (depth > 0 || token_is(name, "]")); name--)
        depth += token_is(name, "]") - token_is(name, "[");
    return name->kind == TOKEN_WORD ? name : NULL;
}

/* Follows a value through plain assignments and returns. */
static bool reaches_condition(const marked_code *code, const token *use, unsigned steps)
{
    unsigned char *mark = &code->marks[use - code->first];
    if (*mark || steps > LONGEST_CHAIN)
        return *mark & IS_CONDITION;
    *mark = IS_FOLLOWED;
    const token *word = use;
    for (; word->kind != TOKEN_END && !token_is_any(word, "; { } return"); word--)
        if (find_assigned(word))
            break;
    if (!token_is_any(word, "= return"))
        return false;
    token_range function = find_function(code, use);
    if (token_is(word, "="))
        return any_reaches_condition(code, find_assigned(word),
                                     (token_range){use + 1, function.end}, steps);
    return function.first &&
           any_reaches_condition(code, function.first, (token_range){code->first, NULL}, steps);
}

/* Of the tokens that are at `place` and match `words`. Either may be NULL, for any. */
static bool any_decides(const token_list *tokens, void (*mark)(const marked_code *code),
                        const code_place *place, const char *words)
{
    marked_code code = {tokens->code.items + 1, calloc(tokens->code.count + 1, 1)};
    if (!code.marks)
        return false;
    mark(&code);
    bool decides = false;
    for (const token *word = code.first; !decides && word->kind != TOKEN_END; word++)
        decides = (!place || code_place_holds(place, word)) &&
                  (!words || token_is_any(word, words)) && reaches_condition(&code, word, 0);
    free(code.marks);
    return decides;
}

bool value_flow_polls_at(const token_list *tokens, const code_place *place)
{
    return any_decides(tokens, mark_loop_conditions, place, NULL);
}

bool value_flow_tests_ticket_at(const token_list *tokens, const code_place *place)
{
    return any_decides(tokens, mark_all_tests, place, "atomic*");
}

/* A loop around atomicCAS alone retries, and waits for nobody in particular. */
bool value_flow_orders_blocks(const token_list *tokens)
{
    const token_array *code = &tokens->code;
    return tokens_contain(code->items, code->items + code->count,
                          "__threadfence __threadfence_system") ||
           any_decides(tokens, mark_loop_conditions, NULL,
                       "atomicAdd* atomicOr* atomicExch* atomicMax*");
}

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
