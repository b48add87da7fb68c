/* Numbers in text, as people and spreadsheets save them. What could be read two ways is refused. */
#include "data/text_data.h"

#include "options/expression.h"
#include "source/tokens.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define DIGITS "0123456789"
#define MINUS_SIGN "\xe2\x88\x92"

/* The largest double takes 316 bytes as %f. */
enum { LONGEST_FIELD = 400, SHOWN_BYTES = 64 };

/* What stands between two fields. */
enum {
    GAP_BARE_COMMA = 1, /* as in 1,5 */
    GAP_PADDED_COMMA = 2,
    GAP_SEMICOLON = 4,
    GAP_TAB = 8,
    GAP_SPACE = 16,
    GAP_COMMAS = GAP_BARE_COMMA | GAP_PADDED_COMMA
};

typedef struct row {
    size_t number_count;
    size_t word_count;
    size_t integer_count; /* numbers written with no point or exponent */
    size_t index_count;   /* those of them that equal their column's index */
    size_t spaced_count;  /* fields that only spaces part from the one before */
    unsigned gaps;
    char first_word[SHOWN_BYTES];
    bool has_bad_value; /* a word that no column would be called */
    bool has_empty_field;
    bool has_spare_separator; /* at the end, or a tab more than is needed: perhaps an empty field */
    bool has_spaced_group;    /* as in 12 500 */
    bool has_padded_group;    /* as in 12,05 */
} row;

typedef struct table {
    size_t row_count;
    size_t integer_count;
    unsigned gaps;
    bool has_spaced_group;
    row header; /* the last line of words above the numbers */
    row first;
} table;

static bool is_separator(char byte)
{
    return isspace((unsigned char)byte) || byte == ',' || byte == ';';
}

static bool read_number(const char *field, ww_type type, number *value)
{
    char *end;
    /* A float is rounded through a double, as NumPy does. An integer needs all of its 64 bits. */
    *value = element_info(type)->is_float ? strtod(field, &end) : strtold(field, &end);
    if (end != field && *end == '\0')
        return true;
    *value = strcasecmp(field, "true") == 0;
    return *value != 0 || strcasecmp(field, "false") == 0;
}

static bool is_spreadsheet_error(const char *start, size_t length)
{
    token field = {.start = start, .length = length};
    return token_is_any(&field, "#N/A* #DIV/0* #NUM!* #VALUE!* #REF!* #NAME?* #NULL!*");
}

/* Such as 1.5f, (3), NA, or a number that starts with a sign, space or digit beyond ASCII. */
static bool looks_like_value(const char *field)
{
    token whole = {.start = field, .length = strlen(field)};
    while (ispunct((unsigned char)*field) || *field == ' ')
        field++;
    return isdigit((unsigned char)*field) || is_spreadsheet_error(whole.start, whole.length) ||
           token_is_any(&whole, "- -- ? . NA N/A n/a NULL null None –* €* £* \u00a0* \ufeff* "
                                "－* ０* １* ２* ３* ４* ５* ６* ７* ８* ９*");
}

/* Returns the kind of the gap, which is 0 at either end of the line. */
static unsigned skip_gap(const char **cursor, const char *end, row *found)
{
    bool is_first = found->number_count + found->word_count == 0;
    const char *start = *cursor;
    size_t marks = 0;
    size_t tabs = 0;
    for (; *cursor < end && is_separator(**cursor); ++*cursor) {
        marks += **cursor == ',' || **cursor == ';';
        tabs += **cursor == '\t';
    }
    found->has_spare_separator |= *cursor == end || is_first ? marks + tabs > 0 : tabs > 1;
    if (*cursor == end)
        return 0;
    found->has_empty_field |= marks > (is_first ? 0 : 1);
    size_t length = (size_t)(*cursor - start);
    if (is_first)
        return 0;
    if (memchr(start, ',', length))
        return length == 1 ? GAP_BARE_COMMA : GAP_PADDED_COMMA;
    if (marks > 0)
        return GAP_SEMICOLON;
    return memchr(start, '\t', length) ? GAP_TAB : GAP_SPACE;
}

static void write_minus_signs_plainly(char *field)
{
    for (char *sign = field; (sign = strstr(sign, MINUS_SIGN));) {
        const char *rest = sign + strlen(MINUS_SIGN);
        *sign = '-';
        memmove(sign + 1, rest, strlen(rest) + 1);
    }
}

static const char *take_field(const char *cursor, const char *end, char field[LONGEST_FIELD])
{
    bool is_quoted = *cursor == '"';
    const char *start = cursor + is_quoted;
    for (cursor = start; cursor < end && (is_quoted ? *cursor != '"' : !is_separator(*cursor));)
        cursor++;
    size_t length = (size_t)(cursor - start);
    if (length < LONGEST_FIELD) {
        memcpy(field, start, length);
        field[length] = '\0';
        write_minus_signs_plainly(field);
    } else {
        string_format(field, LONGEST_FIELD, "%.20s...", start);
    }
    return cursor + (is_quoted && cursor < end);
}

static ww_status add_number(const char *field, number value, unsigned gap, host_array *array,
                            row *found)
{
    if (isinf(value) && strpbrk(field, DIGITS))
        return FAIL(WW_ERROR_FILE, "%s does not fit %s", field, element_info(array->type)->name);
    WW_TRY(element_check_fits(array->type, value));
    host_array_append(array, value);
    size_t digits = strspn(field, DIGITS);
    found->integer_count += !strpbrk(field, ".eE");
    found->index_count += field[digits] == '\0' && value == found->number_count;
    found->has_spaced_group |= gap == GAP_SPACE && digits == 3;
    found->has_padded_group |= gap == GAP_BARE_COMMA && digits > 1 && field[0] == '0';
    found->number_count++;
    return WW_OK;
}

static ww_status read_row(byte_span line, host_array *array, row *found)
{
    const char *cursor = line.data;
    const char *end = cursor + line.size;
    if (line.size >= strlen("```") && memcmp(cursor, "```", strlen("```")) == 0)
        return WW_OK;
    for (;;) {
        unsigned gap = skip_gap(&cursor, end, found);
        if (cursor == end ||
            (*cursor == '#' && !is_spreadsheet_error(cursor, (size_t)(end - cursor))))
            return WW_OK;
        found->gaps |= gap;
        found->spaced_count += gap == GAP_SPACE;
        char field[LONGEST_FIELD];
        number value;
        cursor = take_field(cursor, end, field);
        if (field[0] == '\0') {
            found->has_empty_field = true;
        } else if (read_number(field, array->type, &value)) {
            WW_TRY(add_number(field, value, gap, array, found));
        } else if (found->word_count++ == 0) {
            found->has_bad_value = looks_like_value(field);
            FORMAT(found->first_word, "%s", field);
        }
    }
}

static ww_status fail_word(const char *word)
{
    if (strchr(word, ','))
        return FAIL(WW_ERROR_FILE,
                    "`%s` is not a number\n  write a decimal point, and no commas in a number",
                    word);
    return FAIL(WW_ERROR_FILE, "`%s` is not a number", word);
}

static ww_status fail_index(void)
{
    return FAIL(WW_ERROR_FILE, "a column has no name, so it may be an index and not data\n"
                               "  save the values alone, as with to_csv(index=False)");
}

static ww_status check_separators(const row *found, const table *read)
{
    if ((read->gaps & GAP_BARE_COMMA) && (read->gaps & ~GAP_COMMAS))
        return FAIL(WW_ERROR_FILE, "commas stand beside another separator, so they may be decimal "
                                   "commas\n  write 1.5, not 1,5");
    if (read->has_spaced_group && read->gaps != GAP_SPACE)
        return FAIL(WW_ERROR_FILE, "spaces stand beside another separator, so they may group "
                                   "thousands\n  write 1500, not 1 500");
    if (found->has_padded_group && found->number_count == 2 && read->header.word_count < 2)
        return FAIL(WW_ERROR_FILE, "a zero leads the digits after the comma, so it may be a "
                                   "decimal comma or group thousands\n"
                                   "  write 1.05 or 1050, or put a space after the comma");
    return WW_OK;
}

/* A header with one name too few is how R and pandas write an index, and how one column with
 * decimal commas looks. */
static ww_status check_header(const row *header, const row *first)
{
    bool names_have_spaces = !(first->gaps & GAP_SPACE);
    size_t name_count = header->word_count - (names_have_spaces ? header->spaced_count : 0);
    if (name_count > first->number_count && first->has_spare_separator && header->gaps != GAP_SPACE)
        return FAIL(WW_ERROR_FILE,
                    "a value is missing: the header names %zu columns, and this row fills %zu",
                    name_count, first->number_count);
    if (header->word_count == 0 || name_count + 1 != first->number_count)
        return WW_OK;
    return FAIL(WW_ERROR_FILE,
                "the header has a name too few for %zu values, so the first may be an index%s\n"
                "  name every column, or start a title with #",
                first->number_count,
                first->gaps == GAP_BARE_COMMA ? ", or the comma a decimal comma" : "");
}

static ww_status add_row(const row *found, table *read)
{
    if (found->number_count == 0 && found->word_count == 0)
        return found->has_empty_field ? FAIL(WW_ERROR_FILE, "a value is missing") : WW_OK;
    if (found->number_count == 0 && read->row_count == 0 && !found->has_bad_value) {
        bool is_underline = found->first_word[strspn(found->first_word, "-=_")] == '\0';
        if (!is_underline)
            read->header = *found;
        return found->has_empty_field ? fail_index() : WW_OK;
    }
    if (found->word_count > 0)
        return fail_word(found->first_word);
    if (found->has_empty_field)
        return read->row_count == 0 && found->index_count == found->number_count
                   ? fail_index()
                   : FAIL(WW_ERROR_FILE, "a value is missing");
    read->gaps |= found->gaps;
    read->has_spaced_group |= found->has_spaced_group;
    read->integer_count += found->integer_count;
    if (read->row_count++ == 0)
        read->first = *found;
    WW_TRY(check_separators(found, read));
    if (found->number_count != read->first.number_count)
        return FAIL(WW_ERROR_FILE,
                    "the rows differ in length: this has %zu values, and the first %zu",
                    found->number_count, read->first.number_count);
    return read->row_count == 1 ? check_header(&read->header, found) : WW_OK;
}

/* pandas calls columns 0, 1, 2... unless told otherwise, and writes each float with a point. */
static bool starts_with_column_numbers(const table *read)
{
    size_t columns = read->first.number_count;
    return read->header.word_count == 0 && read->row_count > 1 && columns > 1 &&
           read->first.index_count == columns && read->integer_count == columns;
}

ww_status text_data_parse(byte_span file, const char *name, host_array *array)
{
    if (file.size > TEXT_DATA_LIMIT_BYTES)
        return FAIL(WW_ERROR_FILE,
                    "%s is larger than the limit of %d MiB for text\n  save it with numpy.save()",
                    name, TEXT_DATA_LIMIT_BYTES >> 20);
    if (memchr(file.data, '\0', file.size))
        return FAIL(WW_ERROR_FILE, "%s is UTF-16 or not text\n  save it as UTF-8", name);
    size_t mark = utf8_mark_size(file.data, file.size);
    file = (byte_span){(const char *)file.data + mark, file.size - mark};
    char line_end = memchr(file.data, '\n', file.size) ? '\n' : '\r';
    table read = {0};
    for (size_t line = 1; file.data; line++) {
        row found = {0};
        if (read_row(span_take(&file, line_end), array, &found) != WW_OK ||
            add_row(&found, &read) != WW_OK)
            return FAIL(WW_ERROR_FILE, "%s:%zu: %s", name, line, ww_last_error());
    }
    if (array->count == 0)
        return FAIL(WW_ERROR_FILE, "%s holds no numbers", name);
    if (starts_with_column_numbers(&read))
        return FAIL(WW_ERROR_FILE,
                    "%s: the first row counts from 0, so it may be a header and not data\n"
                    "  save it with to_csv(header=False), or write 0.0 if it is data",
                    name);
    if (read.row_count > 1 && read.first.number_count > 1)
        array->shape = (array_shape){2, {read.row_count, read.first.number_count}};
    array->row_count = read.row_count;
    return text_status(&array->bytes);
}
