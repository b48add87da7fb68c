/* Numbers in text, as people and spreadsheets save them. What could be read two ways is refused. */
#include "job/data.h"
#include "job/expression.h"
#include "source/tokens.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_FIELD = 400 };

typedef struct row {
    size_t number_count;
    size_t word_count;
    bool has_bad_value; /* a word that no column would be called */
    char first_word[LONGEST_FIELD];
    bool has_empty_field;
    bool has_bare_comma;      /* as in 1,5 */
    bool has_other_separator; /* a semicolon, a tab, or spaces alone */
} row;

static bool is_separator(char byte)
{
    return isspace((unsigned char)byte) || byte == ',' || byte == ';';
}

static bool read_number(const char *field, number *value)
{
    char *end;
    *value = strtold(field, &end);
    if (end == field || *end != '\0')
        return false;
    if (*value != floorl(*value))
        *value = strtod(field, NULL);
    return true;
}

static bool is_spreadsheet_error(const char *start, size_t length)
{
    token field = {.start = start, .length = length};
    return token_is_any(&field, "#N/A* #DIV/0* #NUM!* #VALUE!* #REF!* #NAME?* #NULL!*");
}

/* Such as 1.5f, NA, or a number with the minus sign of Unicode. */
static bool looks_like_value(const char *field)
{
    token whole = {.start = field, .length = strlen(field)};
    return strchr("0123456789+-.#", field[0]) ||
           token_is_any(&whole, "NA N/A n/a NULL null None −*");
}

static const char *skip_gap(const char *cursor, const char *end, row *found)
{
    bool is_first = found->number_count + found->word_count == 0;
    const char *start = cursor;
    size_t marks = 0;
    for (; cursor < end && is_separator(*cursor); cursor++)
        marks += *cursor == ',' || *cursor == ';';
    if (cursor == end)
        return end;
    found->has_empty_field |= marks > (is_first ? 0 : 1);
    if (!is_first) {
        bool has_comma = memchr(start, ',', (size_t)(cursor - start)) != NULL;
        found->has_bare_comma |= has_comma && cursor - start == 1;
        found->has_other_separator |= !has_comma;
    }
    return cursor;
}

static const char *take_field(const char *cursor, const char *end, char field[LONGEST_FIELD])
{
    bool is_quoted = *cursor == '"';
    const char *start = cursor + is_quoted;
    for (cursor = start; cursor < end && (is_quoted ? *cursor != '"' : !is_separator(*cursor));)
        cursor++;
    if (!string_format(field, LONGEST_FIELD, "%.*s", (int)(cursor - start), start))
        string_format(field, LONGEST_FIELD, "%.20s...", start);
    return cursor + (is_quoted && cursor < end);
}

static ww_status read_row(byte_span line, host_array *array, row *found)
{
    const char *cursor = line.data;
    const char *end = cursor + line.size;
    while ((cursor = skip_gap(cursor, end, found)) < end) {
        if (*cursor == '#' && !is_spreadsheet_error(cursor, (size_t)(end - cursor)))
            break;
        char field[LONGEST_FIELD];
        number value;
        cursor = take_field(cursor, end, field);
        if (read_number(field, &value)) {
            WW_TRY(element_check_fits(array->type, value));
            host_array_append(array, value);
            found->number_count++;
        } else if (found->word_count++ == 0) {
            found->has_bad_value = looks_like_value(field);
            FORMAT(found->first_word, "%s", field);
        }
    }
    return WW_OK;
}

typedef struct table {
    size_t row_count;
    size_t column_count;
} table;

static ww_status check_row(const row *found, table *read)
{
    bool may_be_header = read->row_count == 0 && !found->has_bad_value;
    if (found->number_count == 0 && (found->word_count == 0 || may_be_header)) {
        if (found->word_count > 0 && found->has_empty_field)
            return FAIL(WW_ERROR_FILE, "a column has no name, so it may be an index and not data\n"
                                       "  save the values alone, as with to_csv(index=False)");
        return WW_OK;
    }
    if (found->word_count > 0)
        return FAIL(WW_ERROR_FILE, "`%s` is not a number", found->first_word);
    if (found->has_empty_field)
        return FAIL(WW_ERROR_FILE, "a value is missing");
    if (found->has_bare_comma && found->has_other_separator)
        return FAIL(WW_ERROR_FILE, "commas stand beside another separator, so they may be decimal "
                                   "commas\n  write 1.5, not 1,5");
    if (read->row_count++ == 0)
        read->column_count = found->number_count;
    if (found->number_count != read->column_count)
        return FAIL(WW_ERROR_FILE,
                    "the rows differ in length: this has %zu values, and the first %zu",
                    found->number_count, read->column_count);
    return WW_OK;
}

ww_status text_data_parse(byte_span file, const char *name, host_array *array)
{
    if (memchr(file.data, '\0', file.size))
        return FAIL(WW_ERROR_FILE, "%s is UTF-16 or not text\n  save it as UTF-8", name);
    size_t mark = utf8_mark_size(file.data, file.size);
    file = (byte_span){(const char *)file.data + mark, file.size - mark};
    char line_end = memchr(file.data, '\n', file.size) ? '\n' : '\r';
    table read = {0};
    for (size_t line = 1; file.data; line++) {
        row found = {0};
        if (read_row(span_take(&file, line_end), array, &found) != WW_OK ||
            check_row(&found, &read) != WW_OK)
            return FAIL(WW_ERROR_FILE, "%s:%zu: %s", name, line, ww_last_error());
    }
    if (array->count == 0)
        return FAIL(WW_ERROR_FILE, "%s holds no numbers", name);
    if (read.row_count > 1 && read.column_count > 1)
        array->shape = (array_shape){2, {read.row_count, read.column_count}};
    return text_status(&array->bytes);
}
