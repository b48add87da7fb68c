/* The result value: one JSON document a command, of which text and CSV are views. */
#pragma once

#include "base/element.h"
#include "base/text.h"

#include <jansson.h>

enum { RESULT_FORMAT = 1 };

/* Under this key, which no name of the user's can be, a result holds what only its HTML view needs.
 * The JSON view leaves it out, so none of it is promised. */
#define RESULT_PAGE_KEY "(page)"

/* NULL unless a page was asked for. */
static inline json_t *result_page(const json_t *result)
{
    return json_object_get(result, RESULT_PAGE_KEY);
}

/* A document with its format version and kind, and places for the findings and notes. */
json_t *result_create(const char *kind);

/* Bytes that are not UTF-8 become U+FFFD. NULL is null. */
json_t *result_string(const char *string);
json_t *result_printf(const char *format, ...) PRINTF_LIKE(1);

json_t *result_strings(const string_list *strings);

/* A measurement. NaN stands for unknown, and is null. */
json_t *result_figure(double value);

/* An element of the user's data: a string where JSON has no such number. */
json_t *result_datum(ww_type type, number value);

/* Stores `value`, taking its reference. */
void result_set(json_t *object, const char *key, json_t *value);

/* Read a path such as "time.median_ns". What is absent is NULL, "", NaN or 0. */
json_t *result_at(const json_t *value, const char *path);
const char *result_string_at(const json_t *value, const char *path);
double result_figure_at(const json_t *value, const char *path);
json_int_t result_integer_at(const json_t *value, const char *path);

/* Appends a number, a truth value or a string as it would be typed; nothing for anything else. */
void result_write_value(const json_t *value, text *output);
