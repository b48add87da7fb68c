/* From parts of a kernel back to text. */
#include "syntax/spelling.h"

#include <string.h>

typedef struct writer {
    workspace *space;
    LIST(char) bytes;
} writer;

static void write_span(writer *output, const char *start, const char *end)
{
    for (; start < end; start++)
        if (*start != '\r')
            APPEND(output->space, &output->bytes, *start);
}

static void write_string(writer *output, const char *string)
{
    write_span(output, string, string + strlen(string));
}

static void trim_end(writer *output, const char *blanks)
{
    while (output->bytes.count > 0 && strchr(blanks, output->bytes.items[output->bytes.count - 1]))
        output->bytes.count--;
}

static const char *finish(writer *output)
{
    APPEND(output->space, &output->bytes, '\0');
    return output->bytes.items;
}

const char *spelling_indentation(workspace *space, const lexeme *word)
{
    while (word->word.kind == TOKEN_DIRECTIVE)
        word++;
    const char *start = word->start;
    while (word->word.line > 1 && start[-1] != '\n')
        start--;
    return workspace_format(space, "%.*s", word->word.line > 1 ? (int)strspn(start, " \t") : 0,
                            start);
}

const char *spelling_indent(workspace *space, const char *lines, const char *indentation)
{
    writer output = {.space = space};
    for (; *lines; lines++) {
        write_span(&output, lines, lines + 1);
        if (*lines == '\n' && lines[1] != '\n')
            write_string(&output, indentation);
    }
    return finish(&output);
}

static const char *without_indentation(workspace *space, const char *lines, const char *indentation)
{
    writer output = {.space = space};
    while (*lines) {
        lines += smaller(strspn(lines, " \t"), strlen(indentation));
        const char *end = strchrnul(lines, '\n');
        end += *end == '\n';
        write_span(&output, lines, end);
        lines = end;
    }
    return finish(&output);
}

static const char *current_indentation(const writer *output)
{
    size_t start = output->bytes.count;
    while (start > 0 && output->bytes.items[start - 1] != '\n')
        start--;
    size_t end = start;
    while (end < output->bytes.count && strchr(" \t", output->bytes.items[end]))
        end++;
    return workspace_format(output->space, "%.*s", (int)(end - start),
                            end > start ? output->bytes.items + start : "");
}

static const replacement *replacement_at(const replacement_list *changes, const lexeme *first,
                                         const lexeme *end)
{
    const replacement *longest = NULL;
    for (size_t i = 0; changes && i < changes->count; i++) {
        const replacement *each = &changes->items[i];
        if (each->first == first && each->end <= end && (!longest || each->end >= longest->end))
            longest = each;
    }
    return longest;
}

/* The end of the macro's use that starts at `first`, if it can stay as it is written. */
static const lexeme *end_of_whole_use(const lexeme *first, const lexeme *end,
                                      const replacement_list *changes)
{
    if (first[-1].start == first->start)
        return NULL;
    const lexeme *cursor = first;
    for (; cursor->start == first->start; cursor++)
        if (cursor >= end || replacement_at(changes, cursor, end))
            return NULL;
    return cursor;
}

static bool is_at_line_start(const writer *output)
{
    size_t start = output->bytes.count;
    while (start > 0 && strchr(" \t", output->bytes.items[start - 1]))
        start--;
    return start == 0 || output->bytes.items[start - 1] == '\n';
}

static void write_gap(writer *output, const lexeme *next)
{
    bool is_in_line = next[-1].word.line == next->word.line;
    const char *start = next[-1].end;
    if (is_in_line && is_at_line_start(output))
        start += strspn(start, " \t");
    if (next[-1].start != next->start)
        write_span(output, start, next->start);
    else if (next->has_space_before)
        write_string(output, " ");
}

/* Its brace may stand on a line that continues another, and the one that closes it does not. */
static bool starts_block(const replacement *change)
{
    return lexeme_is(change->first, "{") &&
           lexeme_after_group(change->first)[-1].word.line > change->first->word.line;
}

static bool is_whole_statements(const replacement *change)
{
    return lexeme_is(change->first - 1, "; { }") && lexeme_is(change->end - 1, "; }");
}

static void start_line(writer *output, const char *indentation)
{
    trim_end(output, " \t");
    write_string(output, "\n");
    write_string(output, indentation);
}

/* They may start with a pragma or end with a comment, so they share no line with other code. */
static void write_statements(writer *output, const replacement *change)
{
    const char *indentation = current_indentation(output);
    if (!is_at_line_start(output))
        start_line(output, indentation);
    write_string(output, spelling_indent(output->space, change->spelt, indentation));
    const lexeme *next = change->end;
    if (next->word.kind != TOKEN_END && next[-1].word.line == next->word.line)
        start_line(output, indentation);
}

static void write_replacement(writer *output, const replacement *change)
{
    if (change->first->word.kind == TOKEN_DIRECTIVE) {
        trim_end(output, " \t");
        write_string(output, spelling_indentation(output->space, change->first));
    }
    if (is_whole_statements(change) &&
        (strchr(change->spelt, '\n') || strstr(change->spelt, "//"))) {
        write_statements(output, change);
        return;
    }
    if (*change->spelt) {
        const char *indentation =
            starts_block(change)
                ? spelling_indentation(output->space, lexeme_after_group(change->first) - 1)
                : current_indentation(output);
        write_string(output, spelling_indent(output->space, change->spelt, indentation));
        return;
    }
    /* What was alone on its lines takes them with it. */
    const lexeme *next = change->end;
    if (next->word.kind == TOKEN_END || next[-1].word.line == next->word.line)
        return;
    trim_end(output, " \t");
    if (output->bytes.count > 0 && output->bytes.items[output->bytes.count - 1] == '\n')
        output->bytes.count--;
}

static void write_range(writer *output, const lexeme *first, const lexeme *end,
                        const replacement_list *changes)
{
    for (const lexeme *cursor = first; cursor < end;) {
        if (cursor > first)
            write_gap(output, cursor);
        const replacement *change = replacement_at(changes, cursor, end);
        const lexeme *use_end = end_of_whole_use(cursor, end, changes);
        const token *word = cursor->alias.length > 0 ? &cursor->alias : &cursor->word;
        if (change)
            write_replacement(output, change);
        else if (use_end)
            write_span(output, cursor->start, cursor->end);
        else
            write_span(output, word->start, word->start + word->length);
        cursor = change ? change->end : use_end ? use_end : cursor + 1;
    }
}

static const char *finish_lines(writer *output, const char *indentation)
{
    trim_end(output, " \t\n");
    const char *lines = without_indentation(output->space, finish(output), indentation);
    return lines + strspn(lines, " \t\n");
}

const char *spelling_of_range(workspace *space, const lexeme *first, const lexeme *end,
                              const replacement_list *changes)
{
    writer output = {.space = space};
    const char *indentation = spelling_indentation(space, first);
    write_string(&output, indentation);
    write_range(&output, first, end, changes);
    return finish_lines(&output, indentation);
}

const char *spelling_of_contents(workspace *space, const node *statement,
                                 const replacement_list *changes)
{
    if (statement->kind != NODE_BLOCK)
        return spelling_of_range(space, statement->first, statement->end, changes);
    writer output = {.space = space};
    const lexeme *first = statement->mark + 1;
    const lexeme *close = statement->end - 1;
    write_gap(&output, first);
    write_range(&output, first, close, changes);
    if (close > first)
        write_gap(&output, close);
    return finish_lines(&output, spelling_indentation(space, first));
}

const char *spelling_of_comments(workspace *space, const lexeme *first, const lexeme *end)
{
    writer output = {.space = space};
    for (const lexeme *each = first; each < end; each++) {
        const char *start = each->is_from_macro ? each->end : each->start + each->word.length;
        const char *stop = each + 1 < end && each[1].start > each->end ? each[1].start : each->end;
        start += strspn(start, " \t\r\n");
        if (start < stop && *start == '/') {
            write_span(&output, start, stop);
            trim_end(&output, " \t\n");
            write_string(&output, "\n");
        }
    }
    return finish_lines(&output, spelling_indentation(space, first));
}

bool replacements_cover(const replacement_list *changes, const node *asked)
{
    while (asked->first->is_foreign)
        asked = asked->parent;
    FOR_EACH (const replacement, each, *changes)
        if (!each->keeps_parts && asked->first >= each->first && asked->end <= each->end)
            return true;
    return false;
}
