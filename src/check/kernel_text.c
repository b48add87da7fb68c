/* What the checker learns from the text of the compiled code, and from its line table. */
#include "check/kernel_text.h"

#include "backend/cpu/function.h"
#include "base/elf_image.h"
#include "base/process.h"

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
    return token_seek(word, "[", "");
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

const char *kernel_text_find_file(const token_list *tokens, const char *file)
{
    for (size_t i = 0; i < tokens->files.count; i++)
        if (string_equal(basename(tokens->files.items[i]), file))
            return tokens->files.items[i];
    return NULL;
}

bool path_is_users(const char *path)
{
    static const char *const others[] = {"/usr/include/", "/usr/lib/",        "/include/c++/",
                                         "/thrust/",      "/warpwatch/cuda/", GENERATED_FILE};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (strstr(path, others[i]))
            return false;
    return true;
}

/* Each address is followed by its places, from the innermost inlined function outward. */
static void read_places(char *output, size_t count, code_place *lines)
{
    size_t seen = 0;
    char *rest;
    for (char *row = strtok_r(output, "\n", &rest); row; row = strtok_r(NULL, "\n", &rest)) {
        char *colon = strrchr(row, ':');
        if (!colon) {
            seen++;
            continue;
        }
        if (seen == 0 || seen > count || lines[seen - 1].line > 0)
            continue;
        if (!path_is_users(row)) {
            lines[seen - 1].is_in_library = true;
            continue;
        }
        lines[seen - 1].line = (int)strtol(colon + 1, NULL, 10);
        *colon = '\0';
        FORMAT(lines[seen - 1].file, "%s", basename(row));
        FORMAT(lines[seen - 1].path, "%s", row);
    }
}

void source_lines_find(byte_span image, const uint32_t *codes, size_t count, code_place *lines)
{
    char program[PATH_MAX];
    memset(lines, 0, count * sizeof *lines);
    if (count == 0 || !process_find_program("addr2line", program))
        return;
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){program, "--addresses", "--inlines",
                                                    "--exe=/proc/self/fd/0", NULL});
    for (size_t i = 0; i < count; i++)
        string_list_add(&arguments, "0x%x", codes[i]);
    process_result result;
    if (process_run(&arguments, image, &result) == WW_OK && result.output.data)
        read_places(result.output.data, count, lines);
    process_result_free(&result);
    string_list_free(&arguments);
}
