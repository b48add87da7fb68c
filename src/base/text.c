/* Growing byte strings, lists of strings, and small string helpers. */
#include "base/text.h"

#include "base/list.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool text_reserve(text *target, size_t extra)
{
    if (!target->failed)
        target->failed =
            list_reserve(&target->data, &target->capacity, target->size + extra + 1, 1) != WW_OK;
    return !target->failed;
}

void text_append(text *target, const void *bytes, size_t size)
{
    if (!text_reserve(target, size))
        return;
    if (size > 0)
        memcpy(target->data + target->size, bytes, size);
    target->size += size;
    target->data[target->size] = '\0';
}

void text_add(text *target, const char *string)
{
    text_append(target, string, strlen(string));
}

void text_vprintf(text *target, const char *format, va_list arguments)
{
    char *formatted = NULL;
    int length = vasprintf(&formatted, format, arguments);
    if (length < 0) {
        target->failed = true;
        return;
    }
    text_append(target, formatted, (size_t)length);
    free(formatted);
}

void text_printf(text *target, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(target, format, arguments);
    va_end(arguments);
}

void text_join(text *target, const char *separator, const char *string)
{
    if (target->size > 0)
        text_add(target, separator);
    text_add(target, string);
}

const char *text_string(const text *source)
{
    return source->data ? source->data : "";
}

byte_span text_span(const text *source)
{
    return (byte_span){text_string(source), source->size};
}

ww_status text_status(const text *source)
{
    return source->failed ? FAIL_MEMORY() : WW_OK;
}

void text_clear(text *target)
{
    target->size = 0;
    if (target->data)
        target->data[0] = '\0';
}

void text_free(text *target)
{
    free(target->data);
    *target = (text){0};
}

const char *string_list_add(string_list *list, const char *format, ...)
{
    char *formatted = NULL;
    va_list arguments;
    va_start(arguments, format);
    bool added =
        list_reserve(&list->items, &list->capacity, list->count + 2, sizeof(char *)) == WW_OK &&
        vasprintf(&formatted, format, arguments) >= 0;
    va_end(arguments);
    if (added)
        list->items[list->count++] = formatted;
    else
        list->failed = true;
    if (list->items)
        list->items[list->count] = NULL;
    return added ? formatted : NULL;
}

void string_list_extend(string_list *list, const char *const *strings)
{
    for (; strings && *strings; strings++)
        string_list_add(list, "%s", *strings);
}

bool string_list_has(const string_list *list, const char *string)
{
    for (size_t i = 0; i < list->count; i++)
        if (string_equal(list->items[i], string))
            return true;
    return false;
}

const char *const *string_list_view(const string_list *list)
{
    static const char *const empty[] = {NULL};
    return list->items ? (const char *const *)list->items : empty;
}

ww_status string_list_status(const string_list *list)
{
    return list->failed ? FAIL_MEMORY() : WW_OK;
}

void string_list_free(string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (string_list){0};
}

bool string_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length >= 0 && (size_t)length < size;
}

byte_span string_span(const char *string)
{
    return (byte_span){string, strlen(string)};
}

bool string_equal(const char *first, const char *second)
{
    return strcmp(first, second) == 0;
}

bool string_starts(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool string_ends(const char *string, const char *suffix)
{
    size_t length = strlen(string);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && string_equal(string + length - suffix_length, suffix);
}

enum { LONGEST_COMPARED = 63 };

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *first, const char *second)
{
    size_t rows = strnlen(first, LONGEST_COMPARED);
    size_t columns = strnlen(second, LONGEST_COMPARED);
    size_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++) {
            size_t best = row + column;
            if (row > 0 && column > 0) {
                bool differs = tolower((unsigned char)first[row - 1]) !=
                               tolower((unsigned char)second[column - 1]);
                best = cost[row - 1][column - 1] + differs;
                best = smaller(best, smaller(cost[row - 1][column], cost[row][column - 1]) + 1);
            }
            if (row > 1 && column > 1 && first[row - 1] == second[column - 2] &&
                first[row - 2] == second[column - 1])
                best = smaller(best, cost[row - 2][column - 2] + 1);
            cost[row][column] = best;
        }
    }
    return cost[rows][columns];
}

const char *string_nearest(const char *word, const string_list *candidates)
{
    const char *nearest = NULL;
    size_t best = strlen(word) / 2 + 1;
    for (size_t i = 0; i < candidates->count; i++) {
        size_t distance = edit_distance(word, candidates->items[i]);
        if (distance < best) {
            best = distance;
            nearest = candidates->items[i];
        }
    }
    return nearest;
}

size_t utf8_length(const char *bytes, size_t size)
{
    static const unsigned smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    unsigned lead = (unsigned char)bytes[0];
    if (lead < 0x80)
        return 1;
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || length > size)
        return 0;
    unsigned code = lead & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        unsigned next = (unsigned char)bytes[i];
        if ((next & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (next & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[length] || code > 0x10ffff || is_surrogate ? 0 : length;
}

size_t utf8_mark_size(const char *bytes, size_t size)
{
    return size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}
