/* The lines in which two texts differ, by Myers' search for the shortest edit script. */
#include "source/diff.h"

#include "base/list.h"

/* The search's memory grows with the square of the changes. Beyond these, all lines between the
 * first and the last are replaced. */
enum { CONTEXT_LINES = 3, MOST_CHANGES = 4096 };

typedef struct text_line {
    byte_span bytes; /* with its end */
    bool is_common;
} text_line;

typedef LIST(text_line) line_list;

typedef struct line_pairing {
    line_list before;
    line_list after;
} line_pairing;

/* A place in both texts, as the lines that precede it. */
typedef struct place {
    size_t before;
    size_t after;
} place;

static ww_status split_lines(byte_span whole, line_list *lines)
{
    const char *bytes = whole.data;
    for (size_t start = 0, end; start < whole.size; start = end) {
        const char *feed = memchr(bytes + start, '\n', whole.size - start);
        end = feed ? (size_t)(feed + 1 - bytes) : whole.size;
        WW_TRY(LIST_PUSH(lines, ((text_line){{bytes + start, end - start}, false})));
    }
    return WW_OK;
}

static bool lines_equal(const text_line *first, const text_line *second)
{
    return first->bytes.size == second->bytes.size &&
           memcmp(first->bytes.data, second->bytes.data, first->bytes.size) == 0;
}

/* Row `changes` holds, for each diagonal from -changes to changes in steps of two, how many of the
 * old lines that many changes can get past. */
static int *reach_at(int *rows, int changes, int diagonal)
{
    return &rows[changes * (changes + 1) / 2 + (diagonal + changes) / 2];
}

static bool comes_by_insertion(int *rows, int changes, int diagonal)
{
    return diagonal == -changes ||
           (diagonal != changes && *reach_at(rows, changes - 1, diagonal - 1) <
                                       *reach_at(rows, changes - 1, diagonal + 1));
}

/* Where the last change leaves a path, before the common lines that follow it. */
static int start_of_run(int *rows, int changes, int diagonal)
{
    if (changes == 0)
        return 0;
    return comes_by_insertion(rows, changes, diagonal)
               ? *reach_at(rows, changes - 1, diagonal + 1)
               : *reach_at(rows, changes - 1, diagonal - 1) + 1;
}

static void mark_path(int *rows, int changes, int diagonal, text_line *before, text_line *after)
{
    for (; changes >= 0; changes--) {
        for (int i = start_of_run(rows, changes, diagonal); i < *reach_at(rows, changes, diagonal);
             i++)
            before[i].is_common = after[i - diagonal].is_common = true;
        if (changes > 0)
            diagonal += comes_by_insertion(rows, changes, diagonal) ? 1 : -1;
    }
}

static ww_status mark_common(text_line *before, int before_count, text_line *after, int after_count)
{
    size_t row_count = smaller((size_t)before_count + (size_t)after_count, MOST_CHANGES) + 1;
    int *rows = calloc(row_count * (row_count + 1) / 2, sizeof *rows);
    if (!rows)
        return FAIL_MEMORY();
    bool is_done = false;
    for (int changes = 0; !is_done && changes < (int)row_count; changes++) {
        for (int diagonal = -changes; !is_done && diagonal <= changes; diagonal += 2) {
            int passed = start_of_run(rows, changes, diagonal);
            while (passed < before_count && passed - diagonal < after_count &&
                   lines_equal(&before[passed], &after[passed - diagonal]))
                passed++;
            *reach_at(rows, changes, diagonal) = passed;
            is_done = passed >= before_count && passed - diagonal >= after_count;
            if (is_done)
                mark_path(rows, changes, diagonal, before, after);
        }
    }
    free(rows);
    return WW_OK;
}

/* The caller frees *lines, also on failure. */
static ww_status pair_lines(byte_span before, byte_span after, line_pairing *lines)
{
    *lines = (line_pairing){0};
    WW_TRY(split_lines(before, &lines->before));
    WW_TRY(split_lines(after, &lines->after));
    text_line *old = lines->before.items;
    text_line *new = lines->after.items;
    place left = {lines->before.count, lines->after.count};
    for (; left.before && left.after && lines_equal(old, new); left.before--, left.after--)
        old++->is_common = new ++->is_common = true;
    while (left.before && left.after && lines_equal(&old[left.before - 1], &new[left.after - 1]))
        old[--left.before].is_common = new[--left.after].is_common = true;
    if (left.before == 0 || left.after == 0)
        return WW_OK;
    return mark_common(old, (int)left.before, new, (int)left.after);
}

static void line_pairing_free(line_pairing *lines)
{
    free(lines->before.items);
    free(lines->after.items);
}

static size_t run_length(const line_list *lines, size_t first, bool is_common)
{
    size_t end = first;
    while (end < lines->count && lines->items[end].is_common == is_common)
        end++;
    return end - first;
}

static size_t common_length(const line_pairing *lines, place from)
{
    size_t count = 0;
    while (from.before + count < lines->before.count && from.after + count < lines->after.count &&
           lines->before.items[from.before + count].is_common &&
           lines->after.items[from.after + count].is_common)
        count++;
    return count;
}

static place advanced(place from, size_t count)
{
    return (place){from.before + count, from.after + count};
}

static place after_change(const line_pairing *lines, place from)
{
    return (place){from.before + run_length(&lines->before, from.before, false),
                   from.after + run_length(&lines->after, from.after, false)};
}

static bool is_at_end(const line_pairing *lines, place here)
{
    return here.before == lines->before.count && here.after == lines->after.count;
}

static void write_lines(char mark, const line_list *lines, size_t first, size_t end, text *hunk)
{
    for (size_t i = first; i < end; i++) {
        byte_span bytes = lines->items[i].bytes;
        text_append(hunk, &mark, 1);
        text_append(hunk, bytes.data, bytes.size);
        if (((const char *)bytes.data)[bytes.size - 1] != '\n')
            text_add(hunk, "\n\\ No newline at end of file\n");
    }
}

/* `change` is where its first change starts. Returns where the next hunk's does, or the end. */
static place write_hunk(const line_pairing *lines, place change, text *diff)
{
    size_t leading = smaller(CONTEXT_LINES, smaller(change.before, change.after));
    place start = {change.before - leading, change.after - leading};
    place end;
    text hunk = {0};
    write_lines(' ', &lines->before, start.before, change.before, &hunk);
    for (bool goes_on = true; goes_on;) {
        place changed = after_change(lines, change);
        write_lines('-', &lines->before, change.before, changed.before, &hunk);
        write_lines('+', &lines->after, change.after, changed.after, &hunk);
        size_t common = common_length(lines, changed);
        change = advanced(changed, common);
        goes_on = common <= 2 * (size_t)CONTEXT_LINES && !is_at_end(lines, change);
        end = goes_on ? change : advanced(changed, smaller(common, CONTEXT_LINES));
        write_lines(' ', &lines->before, changed.before, end.before, &hunk);
    }
    /* An empty range is named by the line before it. */
    text_printf(diff, "@@ -%zu,%zu +%zu,%zu @@\n", start.before + (end.before > start.before),
                end.before - start.before, start.after + (end.after > start.after),
                end.after - start.after);
    text_append(diff, hunk.data, hunk.size);
    diff->failed |= hunk.failed;
    text_free(&hunk);
    return change;
}

ww_status diff_write(byte_span before, byte_span after, const char *path, text *diff)
{
    line_pairing lines;
    ww_status status = pair_lines(before, after, &lines);
    place change = advanced((place){0}, common_length(&lines, (place){0}));
    /* The tab tells `patch` where a name with spaces ends. */
    if (status == WW_OK && !is_at_end(&lines, change))
        text_printf(diff, "--- %s\t\n+++ %s\t\n", path, path);
    while (status == WW_OK && !is_at_end(&lines, change))
        change = write_hunk(&lines, change, diff);
    line_pairing_free(&lines);
    return status == WW_OK ? text_status(diff) : status;
}

int diff_line_before(byte_span before, byte_span after, int line)
{
    line_pairing lines;
    size_t wanted = (size_t)line;
    size_t found = 0;
    bool is_paired = pair_lines(before, after, &lines) == WW_OK;
    for (place here = {0}; is_paired && here.after < wanted && !is_at_end(&lines, here);) {
        size_t common = common_length(&lines, here);
        place next = common > 0 ? advanced(here, common) : after_change(&lines, here);
        found = smaller(here.before + wanted - here.after, larger(next.before, here.before + 1));
        here = next;
    }
    found = smaller(found, lines.before.count);
    line_pairing_free(&lines);
    return (int)found;
}
