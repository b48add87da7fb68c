/* The result value: one JSON document a command, of which text and CSV are views. */
#include "base/result.h"

#include <math.h>
#include <stdlib.h>

json_t *result_create(const char *kind)
{
    return json_pack("{s:i, s:s, s:s, s:[], s:[]}", "format", RESULT_FORMAT, "kind", kind,
                     "version", ww_version(), "findings", "notes");
}

json_t *result_string(const char *string)
{
    if (!string)
        return json_null();
    text clean = {0};
    for (size_t left = strlen(string); left > 0;) {
        size_t length = utf8_length(string, left);
        if (length > 0) {
            text_append(&clean, string, length);
        } else {
            text_add(&clean, "\xef\xbf\xbd");
            length = 1;
        }
        string += length;
        left -= length;
    }
    json_t *value = json_string(text_string(&clean));
    text_free(&clean);
    return value;
}

json_t *result_printf(const char *format, ...)
{
    text formatted = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&formatted, format, arguments);
    va_end(arguments);
    json_t *value = result_string(text_string(&formatted));
    text_free(&formatted);
    return value;
}

json_t *result_strings(const string_list *strings)
{
    json_t *list = json_array();
    for (size_t i = 0; i < strings->count; i++)
        json_array_append_new(list, result_string(strings->items[i]));
    return list;
}

json_t *result_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *result_datum(ww_type type, number value)
{
    char formatted[ELEMENT_TEXT_BYTES];
    element_format(type, value, formatted);
    if (element_info(type)->is_float)
        return isfinite(value) ? json_real((double)value) : json_string(formatted);
    return value <= INT64_MAX ? json_integer((json_int_t)value) : json_string(formatted);
}

void result_set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new(object, key, value);
}

json_t *result_at(const json_t *value, const char *path)
{
    for (;;) {
        char key[64];
        size_t length = strcspn(path, ".");
        FORMAT(key, "%.*s", (int)length, path);
        json_t *member = json_object_get(value, key);
        if (path[length] == '\0')
            return json_is_null(member) ? NULL : member;
        value = member;
        path += length + 1;
    }
}

const char *result_string_at(const json_t *value, const char *path)
{
    const char *string = json_string_value(result_at(value, path));
    return string ? string : "";
}

double result_figure_at(const json_t *value, const char *path)
{
    const json_t *figure = result_at(value, path);
    return json_is_number(figure) ? json_number_value(figure) : NAN;
}

json_int_t result_integer_at(const json_t *value, const char *path)
{
    return json_integer_value(result_at(value, path));
}

void result_write_value(const json_t *value, text *output)
{
    if (json_is_string(value))
        text_add(output, json_string_value(value));
    else if (json_is_integer(value))
        text_printf(output, "%lld", (long long)json_integer_value(value));
    else if (json_is_real(value))
        text_printf(output, "%.15g", json_real_value(value));
    else if (json_is_boolean(value))
        text_add(output, json_is_true(value) ? "true" : "false");
}
