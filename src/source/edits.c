/* Changes to a user's original bytes, applied in memory or written as a patch. */
#include "source/edits.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

void edits_add(edit_list *list, const char *place, size_t removed_bytes, const char *format, ...)
{
    text inserted = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&inserted, format, arguments);
    va_end(arguments);
    edit added = {(size_t)(place - (const char *)list->source.data), removed_bytes,
                  list->edits.count, inserted.data};
    if (inserted.failed || LIST_PUSH(&list->edits, added) != WW_OK) {
        list->failed = true;
        text_free(&inserted);
    }
}

void edits_free(edit_list *list)
{
    for (size_t i = 0; i < list->edits.count; i++)
        free(list->edits.items[i].inserted);
    free(list->edits.items);
    *list = (edit_list){.source = list->source};
}

const char *edits_line_end(const edit_list *list)
{
    return memmem(list->source.data, list->source.size, "\r\n", 2) ? "\r\n" : "\n";
}

static int compare_edits(const void *first, const void *second)
{
    const edit *left = first;
    const edit *right = second;
    if (left->offset != right->offset)
        return left->offset < right->offset ? -1 : 1;
    return left->order < right->order ? -1 : 1;
}

static ww_status sort_edits(edit_list *list)
{
    if (list->edits.count > 0)
        qsort(list->edits.items, list->edits.count, sizeof(edit), compare_edits);
    return list->failed ? FAIL_MEMORY() : WW_OK;
}

/* Appends the source's bytes [start, end) with the edits [first, last) made. */
static void write_edited(const edit_list *list, size_t start, size_t end, size_t first, size_t last,
                         text *edited)
{
    const char *source = list->source.data;
    for (size_t i = first; i < last; i++) {
        const edit *next = &list->edits.items[i];
        text_append(edited, source + start, larger(next->offset, start) - start);
        text_add(edited, next->inserted);
        start = larger(start, next->offset + next->removed_bytes);
    }
    text_append(edited, source + start, end - start);
}

ww_status edits_apply(edit_list *list, text *edited)
{
    WW_TRY(sort_edits(list));
    write_edited(list, 0, list->source.size, 0, list->edits.count, edited);
    return text_status(edited);
}

/* The start of the line that is `lines` before the one holding `offset`. */
static size_t line_start(byte_span source, size_t offset, int lines)
{
    const char *bytes = source.data;
    for (; offset > 0; offset--)
        if (bytes[offset - 1] == '\n' && lines-- == 0)
            break;
    return offset;
}

/* The end of the line that is `lines` after the one holding `offset`. */
static size_t line_end(byte_span source, size_t offset, int lines)
{
    const char *bytes = source.data;
    while (offset < source.size)
        if (bytes[offset++] == '\n' && lines-- == 0)
            break;
    return offset;
}

/* Returns the number of lines. */
static size_t write_lines(char mark, const char *bytes, size_t size, text *hunk)
{
    size_t count = 0;
    for (size_t start = 0; start < size; count++) {
        size_t end = line_end((byte_span){bytes, size}, start, 0);
        text_append(hunk, &mark, 1);
        text_append(hunk, bytes + start, end - start);
        if (bytes[end - 1] != '\n')
            text_add(hunk, "\n\\ No newline at end of file\n");
        start = end;
    }
    return count;
}

typedef struct hunk {
    text lines;
    size_t old_count;
    size_t new_count;
} hunk;

static void add_context(const edit_list *list, size_t start, size_t end, hunk *built)
{
    size_t count =
        write_lines(' ', (const char *)list->source.data + start, end - start, &built->lines);
    built->old_count += count;
    built->new_count += count;
}

/* Adds the run of changed lines that edit *next starts. Returns where it ends. */
static size_t add_change(const edit_list *list, size_t *next, hunk *built)
{
    const edit *edits = list->edits.items;
    size_t first = *next;
    size_t start = line_start(list->source, edits[first].offset, 0);
    size_t end = start;
    for (; *next < list->edits.count && line_start(list->source, edits[*next].offset, 0) <= end;
         ++*next)
        end = line_end(list->source, edits[*next].offset + edits[*next].removed_bytes, 0);
    text edited = {0};
    write_edited(list, start, end, first, *next, &edited);
    /* Lines that only had others put before them are context. */
    const char *old = (const char *)list->source.data + start;
    size_t added = edited.size - smaller(end - start, edited.size);
    if (added > 0 && edited.data[added - 1] == '\n' &&
        memcmp(edited.data + added, old, end - start) == 0) {
        edited.size = added;
        end = start;
    }
    built->old_count += write_lines('-', old, end - start, &built->lines);
    built->new_count += write_lines('+', edited.data, edited.size, &built->lines);
    built->lines.failed |= edited.failed;
    text_free(&edited);
    return end;
}

static size_t line_number(byte_span source, size_t offset)
{
    size_t number = 1;
    for (size_t i = 0; i < offset; i++)
        number += ((const char *)source.data)[i] == '\n';
    return number;
}

ww_status edits_write_diff(edit_list *list, const char *path, text *diff)
{
    WW_TRY(sort_edits(list));
    /* The tab tells `patch` where a name with spaces ends. */
    if (list->edits.count > 0)
        text_printf(diff, "--- %s\t\n+++ %s\t\n", path, path);
    size_t lines_gained = 0;
    for (size_t next = 0; next < list->edits.count;) {
        hunk built = {0};
        size_t start = line_start(list->source, list->edits.items[next].offset, CONTEXT_LINES);
        size_t done = start;
        do {
            add_context(list, done, line_start(list->source, list->edits.items[next].offset, 0),
                        &built);
            done = add_change(list, &next, &built);
        } while (next < list->edits.count &&
                 line_start(list->source, list->edits.items[next].offset, 2 * CONTEXT_LINES) <=
                     done);
        add_context(list, done, line_end(list->source, done, CONTEXT_LINES - 1), &built);

        size_t first_line = line_number(list->source, start);
        text_printf(diff, "@@ -%zu,%zu +%zu,%zu @@\n", first_line, built.old_count,
                    first_line + lines_gained, built.new_count);
        text_append(diff, built.lines.data, built.lines.size);
        lines_gained += built.new_count - built.old_count;
        diff->failed |= built.lines.failed;
        text_free(&built.lines);
    }
    return text_status(diff);
}
