#include "check/kernel_text.h"

#include "backend/cpu/cpu_backend.h"
#include "base/elf_image.h"
#include "source/diagnostics.h"

#include <string.h>

ww_status kernel_text_read(byte_span image, token_list *tokens)
{
    byte_span code;
    *tokens = (token_list){0};
    if (!elf_find_data(image, CPU_CHECKED_CODE_NAME, &code) || code.size == 0)
        return FAIL(WW_ERROR_COMPILE, "the kernel was not built for the checker");
    return tokens_read((byte_span){code.data, code.size - 1}, GENERATED_FILE, tokens);
}

/* The code starts with a line end, so there is one before each token. */
static unsigned column_of(const token *word)
{
    unsigned column = 1;
    while (word->start[-(ptrdiff_t)column] != '\n')
        column++;
    return column;
}

static const token *find_opening(const token *closing)
{
    int depth = 0;
    for (; closing->kind != TOKEN_END; closing--) {
        depth += token_is(closing, "]") - token_is(closing, "[");
        if (depth == 0)
            break;
    }
    return closing;
}

/* Whether a unary `&` comes before the name, and before the object that it is a member of. */
static bool is_address_taken(const token *name)
{
    while (token_is_any(name - 1, ". ->") && name[-2].kind == TOKEN_WORD)
        name -= 2;
    const token *mark = name - 1;
    while (token_is(mark, "("))
        mark--;
    if (!token_is(mark, "&"))
        return false;
    if (token_is(mark - 1, ")"))
        return token_is(mark - 2, "*");
    return token_is(mark - 1, "return") ||
           (mark[-1].kind == TOKEN_MARK && !token_is_any(mark - 1, "] &"));
}

/* g++ gives the column of a closing bracket, and clang that of the expression's start. */
static const token *find_first_bracket(const token *word)
{
    if (token_is(word, "]")) {
        word = find_opening(word);
        while (word->kind != TOKEN_END && token_is(word - 1, "]"))
            word = find_opening(word - 1);
    }
    while (word->kind != TOKEN_END && !token_is(word, "["))
        word++;
    return word;
}

bool kernel_text_find_subscripts(const token_list *tokens, const char *file, unsigned line,
                                 unsigned column, subscripts *found)
{
    if (string_equal(file, GENERATED_FILE))
        return false;
    const token *word = tokens->code.items + 1;
    while (word->kind != TOKEN_END &&
           (word->line != (int)line || !string_equal(word->file, file) || column_of(word) < column))
        word++;
    word = find_first_bracket(word);
    if (word->kind == TOKEN_END)
        return false;
    *found = (subscripts){.name = word[-1].kind == TOKEN_WORD ? word - 1 : NULL};
    found->is_address = found->name && is_address_taken(found->name);
    for (; token_is(word, "["); word = token_after_group(word)) {
        bool is_zero = token_is(word + 1, "0") && token_is(word + 2, "]");
        found->leading_zeros += is_zero && found->leading_zeros == found->count;
        found->count++;
    }
    return true;
}

/* Whether the tokens count, accumulate or store into an array. */
static bool make_progress(const token *first, const token *end)
{
    for (const token *word = first; word + 1 < end; word++) {
        bool is_doubled = token_compare(word, word + 1) == 0 && word[1].start == word->start + 1;
        bool is_assigned = token_is(word + 1, "=") && !token_is(word + 2, "=");
        if ((is_doubled && token_is_any(word, "+ -")) ||
            (is_doubled && token_is_any(word, "< >") && token_is(word + 2, "=")) ||
            (is_assigned && token_is_any(word, "+ - * / | & ^ ]")))
            return true;
    }
    return false;
}

static const token *after_statement(const token *word)
{
    while (word->kind != TOKEN_END && !token_is_any(word, "{ ;"))
        word = token_is(word, "(") ? token_after_group(word) : word + 1;
    if (word->kind == TOKEN_END)
        return word;
    return token_is(word, "{") ? token_after_group(word) : word + 1;
}

/* The part of the loop at `keyword` that waits: all of a loop that makes no progress of its own,
 * and otherwise the condition of a `while`. Empty for any other token. */
static token_range find_waiting(const token *keyword)
{
    if (!token_is_any(keyword, "while for do"))
        return (token_range){keyword, keyword};
    const token *end = after_statement(keyword + 1);
    if (token_is(keyword, "do"))
        end = after_statement(end);
    if (!make_progress(keyword, end))
        return (token_range){keyword, end};
    bool has_condition = token_is(keyword, "while") && token_is(keyword + 1, "(");
    return (token_range){keyword, has_condition ? token_after_group(keyword + 1) : keyword};
}

bool kernel_text_waits_at(const token_list *tokens, const char *file, int line)
{
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++) {
        token_range loop = find_waiting(word);
        if (loop.end > loop.first && word->line <= line && line <= loop.end[-1].line &&
            string_equal(basename(word->file), file))
            return true;
    }
    return false;
}

/* A loop around atomicCAS alone retries, and waits for nobody in particular. */
bool kernel_text_orders_blocks(const token_list *tokens)
{
    for (const token *word = tokens->code.items + 1; word->kind != TOKEN_END; word++) {
        token_range loop = find_waiting(word);
        if (token_is_any(word, "__threadfence __threadfence_system") ||
            tokens_contain(loop.first, loop.end, "atomicAdd* atomicOr* atomicExch* atomicMax*"))
            return true;
    }
    return false;
}

const char *kernel_text_find_file(const token_list *tokens, const char *file)
{
    for (size_t i = 0; i < tokens->files.count; i++)
        if (string_equal(basename(tokens->files.items[i]), file))
            return tokens->files.items[i];
    return NULL;
}
