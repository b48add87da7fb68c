/* Undoing what copying from a web page, or a legacy encoding, does to source text. Each repair
 * touches only what no compiler could read as the author meant it. */
#include "source/repair.h"

#include "source/markdown.h"
#include "source/spaces.h"

#include <ctype.h>
#include <string.h>

/* A string that was broken in two leaves a line with no number. */
enum { MOST_UNNUMBERED_LINES = 3, MOST_NUMBER_DIGITS = 6, MOST_LISTINGS = 8 };

/* A pattern of file names in a command can look like the start of a comment. */
enum { MOST_SHELL_PATTERNS = 8 };

/* Each repair returns the first line that it changed, or 0. */
typedef int (*repair)(text *source, const token_list *tokens);

static char *place_of(text *source, const token *found)
{
    return source->data + (found->start - source->data);
}

/* The tokens, and all that counts lines, know only LF. */
static void settle_line_ends(text *source)
{
    for (byte_span line = {0}; span_next_line(text_span(source), &line);) {
        char *end = source->data + ((const char *)line.data - source->data) + line.size;
        if (string_starts(end, "\r\r\n"))
            *end = ' ';
        else if (end[0] == '\r' && end[1] != '\n')
            *end = '\n';
        line.size += *end == ' ';
    }
}

static bool blank_odd_spaces_in(char *cursor, const char *end)
{
    bool has_changed = false;
    bool is_quoted = false;
    while (cursor < end) {
        is_quoted ^= *cursor == '"';
        size_t length = is_quoted ? 0 : odd_space_length(cursor, (size_t)(end - cursor));
        memset(cursor, ' ', length);
        has_changed |= length > 0;
        cursor += larger(utf8_length(cursor, (size_t)(end - cursor)), 1);
    }
    return has_changed;
}

static int blank_odd_spaces(text *source, const token_list *tokens)
{
    const token_array *const arrays[] = {&tokens->code, &tokens->directives};
    int first_line = 0;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        FOR_EACH (const token, each, *arrays[i])
            if (each->kind != TOKEN_STRING &&
                blank_odd_spaces_in(place_of(source, each), each->start + each->length) &&
                (first_line == 0 || each->line < first_line))
                first_line = each->line;
    }
    return first_line;
}

/* As in `In [3]:`; 0 if there is none. */
static size_t prompt_length(const char *line)
{
    if (!string_starts(line, "In [") && !string_starts(line, "In["))
        return 0;
    const char *close = strchr(line, '[') + 1;
    close += strspn(close, "0123456789 *");
    return string_starts(close, "]:") ? (size_t)(close + 2 - line) : 0;
}

/* Of a magic, a shell command or a prompt, with the lines that backslashes join to it; or 0. */
static size_t cell_line_length(const char *line)
{
    if (*line != '!' && !(*line == '%' && (line[1] == '%' || isalpha((unsigned char)line[1]))))
        return prompt_length(line);
    size_t length = strcspn(line, "\n");
    while (line[length] && line[length - 1 - (line[length - 1] == '\r')] == '\\')
        length += 1 + strcspn(line + length + 1, "\n");
    return length;
}

/* A cell's other lines are Python or the shell, where `# ` starts a comment. */
static void blank_cell_comments(text *source, const token_list *tokens)
{
    FOR_EACH (const token, each, tokens->directives)
        if (token_is(each, "# *") &&
            !directive_is(each, "include* define undef if ifdef ifndef elif* else endif "
                                "pragma line error warning"))
            blank_keeping_lines(place_of(source, each), each->start + strcspn(each->start, "\n"));
}

/* No declaration starts with `%` or `!`. */
static int blank_cell_lines(text *source, const token_list *tokens)
{
    int first_line = 0;
    int depth = 0;
    bool starts_item = true;
    const char *blanked_end = source->data;
    for (const token *each = tokens->code.items + 1; each->kind != TOKEN_END; each++) {
        if (each->start < blanked_end)
            continue;
        size_t length = depth == 0 && starts_item ? cell_line_length(each->start) : 0;
        if (length == 0) {
            depth += token_is_any(each, "( {") - token_is_any(each, ") }");
            starts_item = token_is_any(each, "; }");
            continue;
        }
        first_line = first_line ? first_line : each->line;
        blanked_end = each->start + length;
        bool hides_tokens = memmem(each->start, length, "/*", 2) != NULL;
        blank_keeping_lines(place_of(source, each), blanked_end);
        if (hides_tokens)
            break;
    }
    if (first_line > 0)
        blank_cell_comments(source, tokens);
    return first_line;
}

/* What a notebook that was saved as a script has between its cells. */
static int blank_cell_marks(text *source, const token_list *tokens)
{
    int first_line = 0;
    FOR_EACH (const token, each, tokens->directives) {
        const char *mark = each->start + 1 + strspn(each->start + 1, " ");
        if (*mark != '@' && !string_starts(mark, "%%") && prompt_length(mark) == 0)
            continue;
        blank_keeping_lines(place_of(source, each), each->start + each->length);
        first_line = first_line ? first_line : each->line;
    }
    return first_line;
}

/* The number that a line starts with, as in ` 12 `, `12.` or `12:`; -1 if there is none. */
static long read_line_number(const char *line, size_t *length)
{
    size_t indent = strspn(line, " \t");
    size_t digits = strspn(line + indent, "0123456789");
    if (digits == 0 || digits > MOST_NUMBER_DIGITS)
        return -1;
    *length = indent + digits;
    *length += line[*length] && strchr(".:|", line[*length]) && line[*length + 1] != ':';
    return strtol(line + indent, NULL, 10);
}

/* Returns how many lines count up from this one. */
static size_t walk_listing(char *line, bool should_blank)
{
    size_t length = 0;
    size_t count = 0;
    long expected = read_line_number(line, &length);
    for (int skipped = 0; expected >= 0 && *line && skipped <= MOST_UNNUMBERED_LINES;) {
        long number = read_line_number(line, &length);
        if (number >= 0 && number != expected)
            break;
        if (number == expected) {
            for (size_t i = 0; should_blank && i < length; i++)
                line[i] = line[i] == '\t' ? '\t' : ' ';
            expected++;
            count++;
            skipped = 0;
        } else {
            skipped += !strchr("\r\n", line[strspn(line, " \t")]);
        }
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    return count;
}

/* No declaration starts with a number, so one that seems to is the start of a numbered listing. */
static int blank_line_numbers(text *source, const token_list *tokens)
{
    int depth = 0;
    for (const token *each = tokens->code.items + 1; each->kind != TOKEN_END; each++) {
        depth += token_is_any(each, "( {") - token_is_any(each, ") }");
        bool starts_item = each[-1].kind == TOKEN_END || token_is_any(each - 1, "; }");
        if (each->kind != TOKEN_NUMBER || depth > 0 || !starts_item ||
            each[-1].line == each->line || walk_listing(place_of(source, each), false) < 2)
            continue;
        walk_listing(place_of(source, each), true);
        return each->line;
    }
    return 0;
}

static bool is_utf8(const char *bytes, size_t size)
{
    for (size_t length = 0; size > 0; bytes += length, size -= length) {
        length = utf8_length(bytes, size);
        if (length == 0)
            return false;
    }
    return true;
}

/* In GBK, Big5 and Shift JIS, a character's second byte can be that of a backslash. */
static int blank_false_backslashes(text *source, const token_list *tokens)
{
    int first_line = 0;
    FOR_EACH (const token, comment, tokens->comments) {
        char *last = place_of(source, comment) + comment->length - 1;
        while (isspace((unsigned char)*last))
            last--;
        if (*last != '\\' || !(last[-1] & 0x80) || is_utf8(comment->start, comment->length))
            continue;
        *last = ' ';
        first_line = first_line ? first_line : comment->line;
    }
    return first_line;
}

static const struct {
    repair apply;
    int rounds;
    const char *note;
} repairs[] = {
    {blank_odd_spaces, 1, "no-break or wide spaces were read as plain ones"},
    {markdown_blank_prose, 1, "Markdown's code fences, and the prose around them, were ignored"},
    {blank_cell_lines, MOST_SHELL_PATTERNS, "a notebook's magics and commands were ignored"},
    {blank_cell_marks, 1, "the marks between a notebook's cells were ignored"},
    {blank_line_numbers, MOST_LISTINGS, "the numbers at the start of the lines were ignored"},
    {blank_false_backslashes, 1,
     "a comment ends in half of a two-byte character, which was not read as a backslash"},
};

ww_status source_repair(byte_span contents, const char *path, text *repaired, text *notes)
{
    text_append(repaired, contents.data, contents.size);
    WW_TRY(text_status(repaired));
    settle_line_ends(repaired);
    token_list tokens;
    ww_status status = tokens_read(text_span(repaired), path, &tokens);
    for (size_t i = 0; i < COUNT_OF(repairs); i++) {
        for (int round = 0; status == WW_OK && round < repairs[i].rounds; round++) {
            int line = repairs[i].apply(repaired, &tokens);
            if (line == 0)
                break;
            if (round == 0)
                text_printf(notes, "%s:%d: %s\n", path, line, repairs[i].note);
            tokens_free(&tokens);
            status = tokens_read(text_span(repaired), path, &tokens);
        }
    }
    tokens_free(&tokens);
    return status;
}

ww_status tokens_read_repaired(byte_span contents, const char *path, token_list *tokens)
{
    if (contents.size == 0)
        return tokens_read(contents, path, tokens);
    *tokens = (token_list){0};
    text repaired = {0};
    text notes = {0};
    ww_status status = source_repair(contents, path, &repaired, &notes);
    if (status == WW_OK)
        status = tokens_read(text_span(&repaired), path, tokens);
    token_array *const arrays[] = {&tokens->code, &tokens->directives, &tokens->comments};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        FOR_EACH (token, moved, *arrays[i])
            moved->start = (const char *)contents.data + (moved->start - repaired.data);
    text_free(&notes);
    text_free(&repaired);
    return status;
}
