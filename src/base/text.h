/* Growing byte strings, lists of strings, and small string helpers. */
#pragma once

#include "base/status.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct byte_span {
    const void *data;
    size_t size;
} byte_span;

/* Zeroed is empty. The bytes may be binary, and are always followed by a NUL. A failed allocation
 * sticks, so a writer appends freely and asks text_status() once. */
typedef struct text {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
} text;

void text_append(text *target, const void *bytes, size_t size);
void text_add(text *target, const char *string);
void text_printf(text *target, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(text *target, const char *format, va_list arguments);
/* Adds `separator` first, unless the text is empty. */
void text_join(text *target, const char *separator, const char *string);
const char *text_string(const text *source);
byte_span text_span(const text *source);
ww_status text_status(const text *source);
void text_clear(text *target);
void text_free(text *target);

/* Owned strings, followed by NULL as in argv. Zeroed is empty, and failure sticks as for text. */
typedef struct string_list {
    char **items;
    size_t count;
    size_t capacity;
    bool failed;
} string_list;

/* Returns the list's copy, or NULL on failure. */
const char *string_list_add(string_list *list, const char *format, ...) PRINTF_LIKE(2);
/* `strings` ends with NULL, or is NULL. */
void string_list_extend(string_list *list, const char *const *strings);
bool string_list_has(const string_list *list, const char *string);
const char *const *string_list_view(const string_list *list);
ww_status string_list_status(const string_list *list);
void string_list_free(string_list *list);

/* Formats into a fixed buffer. Returns false if the result was cut short. */
bool string_format(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);
#define FORMAT(array, ...) string_format(array, sizeof(array), __VA_ARGS__)

byte_span string_span(const char *string);
bool string_equal(const char *first, const char *second);
bool string_starts(const char *string, const char *prefix);
bool string_ends(const char *string, const char *suffix);

/* The candidate that `word` is most likely a misspelling of, or NULL. */
const char *string_nearest(const char *word, const string_list *candidates);

/* The length of the well-formed UTF-8 character at `bytes`, or 0. */
size_t utf8_length(const char *bytes, size_t size);

/* The size of the UTF-8 byte order mark that `bytes` starts with: 3 or 0. */
size_t utf8_mark_size(const char *bytes, size_t size);
