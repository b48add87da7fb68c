/* Finding the code in Markdown. People also add code and recipes outside the fences, and copy only
 * one fence of a pair, so what stands outside is kept where it is whole C++. */
#include "source/markdown.h"

#include "source/spaces.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_FENCE = 3, MOST_HEAD_LINES = 64 };

#define BLANKS " \t\r"

typedef struct fence {
    char *start; /* of its line */
    char *end;   /* after its line */
    token language;
} fence;

static char *next_line(char *cursor, char *end)
{
    char *line_end = memchr(cursor, '\n', (size_t)(end - cursor));
    return line_end ? line_end + 1 : end;
}

/* Where a comment that starts here ends; else NULL. */
static char *after_comment(char *cursor, char *end)
{
    if (string_starts(cursor, "//"))
        return next_line(cursor, end);
    if (!string_starts(cursor, "/*") || end - cursor < 2)
        return NULL;
    char *close = memmem(cursor + 2, (size_t)(end - cursor - 2), "*/", 2);
    return close ? close + 2 : NULL;
}

/* A heading starts with `#` too. */
static char *after_directive(char *cursor, char *end)
{
    if (*cursor != '#')
        return NULL;
    token word = {.start = cursor + 1 + strspn(cursor + 1, " \t")};
    word.length = strspn(word.start, "abcdefghijklmnopqrstuvwxyz");
    if (!token_is_any(&word, "include define undef if ifdef ifndef elif else endif pragma"))
        return NULL;
    do
        cursor = next_line(cursor, end);
    while (cursor < end && cursor[cursor[-2] == '\r' ? -3 : -2] == '\\');
    return cursor;
}

/* NULL if the line ends first, as it does after an apostrophe. */
static char *after_literal(char *cursor, const char *end)
{
    char quote = *cursor++;
    while (cursor < end && *cursor != quote && *cursor != '\n')
        cursor += *cursor == '\\' ? 2 : 1;
    return cursor < end && *cursor == quote ? cursor + 1 : NULL;
}

static bool ends_line(const char *cursor)
{
    cursor += strspn(cursor, BLANKS);
    return !*cursor || *cursor == '\n' || string_starts(cursor, "//") ||
           string_starts(cursor, "/*");
}

static bool is_blank_line(const char *line)
{
    line += strspn(line, BLANKS);
    return !*line || *line == '\n';
}

/* A declaration ends a line with `;` or `}`, before a blank line or the end of a sentence. */
static char *after_declaration(char *cursor, char *end)
{
    int depth = 0;
    int head_lines = 0;
    if (!isalpha((unsigned char)*cursor) && *cursor != '_')
        return NULL;
    while (cursor && cursor < end && *cursor != '`' && depth >= 0) {
        char *skipped = after_comment(cursor, end);
        char byte = *cursor;
        if (skipped || byte == '"' || (byte == '\'' && !isdigit((unsigned char)cursor[-1]))) {
            cursor = skipped ? skipped : after_literal(cursor, end);
            continue;
        }
        cursor++;
        depth += (byte == '{') - (byte == '}');
        if (depth == 0 && strchr(";}.:!?", byte) && ends_line(cursor))
            return byte == ';' || byte == '}' ? cursor : NULL;
        if (depth == 0 && byte == '\n' && (is_blank_line(cursor) || ++head_lines > MOST_HEAD_LINES))
            return NULL;
    }
    return NULL;
}

static void blank_all_but_code(char *cursor, char *end)
{
    while ((cursor += strspn(cursor, BLANKS "\n")) < end) {
        char *next = after_comment(cursor, end);
        next = next ? next : after_directive(cursor, end);
        next = next ? next : after_declaration(cursor, end);
        if (!next) {
            next = next_line(cursor, end);
            blank_keeping_lines(cursor, next);
        }
        cursor = next;
    }
}

/* A closing fence may follow the code's last line with no line end between. */
static char *find_glued_marks(char *line, char *end)
{
    char *marks = memmem(line, (size_t)(next_line(line, end) - line), "```", SHORTEST_FENCE);
    bool is_glued = marks && marks > line && (marks[-1] == '}' || marks[-1] == ';') &&
                    is_blank_line(marks + strspn(marks, "`"));
    return is_glued ? marks : NULL;
}

static bool find_fence(char *cursor, char *end, fence *found)
{
    for (; cursor < end; cursor = next_line(cursor, end)) {
        char *glued = find_glued_marks(cursor, end);
        const char *marks = glued ? glued : cursor + strspn(cursor, " \t>");
        size_t length = strspn(marks, *marks == '~' ? "~" : "`");
        if (length < SHORTEST_FENCE)
            continue;
        const char *language = marks + length + strspn(marks + length, " \t{.");
        *found = (fence){glued ? glued : cursor, next_line(cursor, end), {.start = language}};
        found->language.length = strcspn(language, BLANKS "\n},:");
        return true;
    }
    return false;
}

static bool is_within(const token_array *tokens, size_t *next, const char *place)
{
    for (; *next < tokens->count; ++*next) {
        const token *each = &tokens->items[*next];
        if (each->start + each->length > place)
            return each->start < place;
    }
    return false;
}

/* Documentation comments and raw strings have fences of their own. In prose, a path such as
 * `src/` with a star after it opens no comment. */
static bool find_first_fence(char *start, char *end, const token_list *tokens, fence *found)
{
    size_t code = 0;
    size_t comment = 0;
    size_t directive = 0;
    for (char *cursor = start; find_fence(cursor, end, found); cursor = found->end) {
        if (is_within(&tokens->code, &code, found->start) ||
            is_within(&tokens->directives, &directive, found->start))
            continue;
        if (!is_within(&tokens->comments, &comment, found->start))
            return true;
        const char *opening = tokens->comments.items[comment].start;
        if (opening > start && (isalnum((unsigned char)opening[-1]) || opening[-1] == '.'))
            return true;
    }
    return false;
}

static bool is_cpp(const token *language)
{
    char name[16];
    FORMAT(name, "%.*s", (int)language->length, language->start);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return !*name || string_is_any(name, "c cc cpp* c++* cxx cu cuh cuda* h hpp hip");
}

/* A fence with no partner has an empty block. */
typedef struct block {
    fence opening;
    char *inside_end;
    char *end;
} block;

/* A fence that names a language opens a block, so it closes none. */
static block read_block(fence opening, char *end)
{
    fence closing = {end, end, {.start = end}};
    bool has_next = find_fence(opening.end, end, &closing);
    if (closing.language.length > 0 || (!has_next && opening.language.length == 0))
        return (block){opening, opening.end, opening.end};
    return (block){opening, closing.start, closing.end};
}

static bool block_holds(const block *inside, const char *word)
{
    const char *start = inside->opening.end;
    return memmem(start, (size_t)(inside->inside_end - start), word, strlen(word)) != NULL;
}

static bool has_kernel_in_cpp(fence opening, char *end)
{
    block each;
    do {
        each = read_block(opening, end);
        if (is_cpp(&opening.language) && block_holds(&each, "__global__"))
            return true;
    } while (find_fence(each.end, end, &opening));
    return false;
}

/* A block with no device code may be a fragment or a program's output. One in another language
 * counts only if no other block has a kernel. In a quoted block, `>` starts each line. */
static void blank_in_block(const block *inside, bool is_kernel_in_cpp)
{
    bool has_kernel = block_holds(inside, "__global__");
    bool is_own = is_cpp(&inside->opening.language);
    if (inside->opening.start[strspn(inside->opening.start, " \t")] == '>')
        for (char *line = inside->opening.end; line < inside->inside_end;
             line = next_line(line, inside->inside_end))
            blank_keeping_lines(line, line + strspn(line, " \t>"));
    blank_keeping_lines(inside->opening.start, inside->opening.end);
    if (!is_own && (is_kernel_in_cpp || !has_kernel))
        blank_keeping_lines(inside->opening.end, inside->inside_end);
    else if (!is_own || !(has_kernel || block_holds(inside, "__device__")))
        blank_all_but_code(inside->opening.end, inside->inside_end);
    blank_keeping_lines(inside->inside_end, inside->end);
}

int markdown_blank_prose(text *source, const token_list *tokens)
{
    char *start = source->data + utf8_mark_size(source->data, source->size);
    char *end = source->data + source->size;
    fence opening;
    if (!find_first_fence(start, end, tokens, &opening))
        return 0;
    int line = 1;
    for (const char *cursor = start; cursor < opening.start; cursor++)
        line += *cursor == '\n';
    bool is_kernel_in_cpp = has_kernel_in_cpp(opening, end);
    do {
        block each = read_block(opening, end);
        blank_all_but_code(start, opening.start);
        blank_in_block(&each, is_kernel_in_cpp);
        start = each.end;
    } while (find_fence(start, end, &opening));
    blank_all_but_code(start, end);
    return line;
}
