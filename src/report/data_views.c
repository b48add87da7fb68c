/* A result as JSON, and as a CSV table. */
#include "report/report.h"

#include <string.h>

static int append_json(const char *bytes, size_t size, void *output)
{
    text_append(output, bytes, size);
    return 0;
}

void report_json(const json_t *result, text *output)
{
    output->failed |= json_dump_callback(result, append_json, output, JSON_INDENT(2)) != 0;
    text_add(output, "\n");
}

/* A spreadsheet would run a cell that starts like a formula, so an apostrophe goes before it. */
static void write_string_cell(const char *string, text *output)
{
    bool needs_quotes = strpbrk(string, ",\"\r\n") != NULL;
    text_add(output, needs_quotes ? "\"" : "");
    text_add(output, *string && strchr("=+-@\t\r", *string) ? "'" : "");
    for (; *string; string++)
        text_append(output, *string == '"' ? "\"\"" : string, *string == '"' ? 2 : 1);
    text_add(output, needs_quotes ? "\"" : "");
}

static void write_cell(const json_t *value, text *output)
{
    if (json_is_string(value))
        write_string_cell(json_string_value(value), output);
    else if (json_is_number(value))
        text_printf(output, "%.15g", json_number_value(value));
    for (size_t i = 0; i < json_array_size(value); i++) {
        text_add(output, i ? "x" : "");
        write_cell(json_array_get(value, i), output);
    }
}

/* A column is named by the last part of its path. */
static const char *const run_columns[] = {"kernel",        "file",          "device.name",
                                          "launch.grid",   "launch.block",  "time.median_ns",
                                          "time.low_ns",   "time.high_ns",  "time.samples",
                                          "time.clock",    "time.cache",    "rates.bytes_per_s",
                                          "check.verdict", "check.against", NULL};

static void write_header(const char *const *columns, text *output)
{
    for (size_t i = 0; columns[i]; i++) {
        const char *dot = strrchr(columns[i], '.');
        const char *name = string_equal(columns[i], "device.name") ? "device" : NULL;
        text_printf(output, "%s%s", i ? "," : "", name ? name : dot ? dot + 1 : columns[i]);
    }
    text_add(output, "\n");
}

static void write_row(const json_t *row, const char *const *columns, text *output)
{
    for (size_t i = 0; columns[i]; i++) {
        text_add(output, i ? "," : "");
        write_cell(result_at(row, columns[i]), output);
    }
    text_add(output, "\n");
}

void report_csv(const json_t *result, text *output)
{
    write_header(run_columns, output);
    write_row(result, run_columns, output);
}
