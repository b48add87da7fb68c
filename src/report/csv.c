/* A result as a CSV table. */
#include "report/csv.h"

#include "report/escape.h"
#include "report/text/screens.h"

#include <string.h>

/* Spaces separate a table's columns. Each is a path in a row, whose last part is the heading unless
 * one follows a colon. */
static const struct {
    const char *kind;
    const char *rows; /* NULL where the result is its own one row */
    const char *columns;
} tables[] = {
    {"run", NULL,
     "kernel file device.name:device launch.grid launch.block time.median_ns time.low_ns "
     "time.high_ns time.samples time.clock time.cache rates.bytes_per_s check.verdict "
     "check.against block_clocks.mean_cycles reference.speedup reference.speedup_with_copies"},
    {"list", "kernels", "name template parameters file line"},
    {"compile-only", "builds",
     "kernel status registers static_shared_bytes local_bytes spill_store_bytes spill_load_bytes "
     "message"},
    {"check", "findings", "rule severity file line array count message"},
    {"compare", "entries", "name median_ns ratio ratio_low ratio_high verdict check.verdict:check"},
    {"tune", "trials", "status median_ns low_ns high_ns message"},
    {"explain", "fastest.fixes", "name line gain keeps_bytes problem change"},
};

static const char profile_columns[] =
    "name calls total_ns mean_ns min_ns max_ns bytes bytes_per_s memory domain gpu_ns";

typedef struct column {
    char path[64];
    const char *heading;
} column;

static bool read_column(const char **columns, column *read)
{
    int length = (int)strcspn(*columns, " ");
    FORMAT(read->path, "%.*s", length, *columns);
    *columns += length + ((*columns)[length] == ' ');
    char *colon = strchr(read->path, ':');
    const char *mark = colon ? colon : strrchr(read->path, '.');
    read->heading = mark ? mark + 1 : read->path;
    if (colon)
        *colon = '\0';
    return length > 0;
}

/* A spreadsheet would run a cell that starts like a formula, so an apostrophe goes before it. Some
 * trim a cell first, and some split at semicolons or tabs. */
void report_add_csv_cell(text *output, const char *string, bool is_always_quoted)
{
    text escaped = {0};
    report_add_escaped(&escaped, string);
    string = text_string(&escaped);
    bool needs_quotes = is_always_quoted || strpbrk(string, ",;\"\t\n");
    const char *first = string + strspn(string, " \n");
    text_add(output, needs_quotes ? "\"" : "");
    text_add(output, *first && strchr("=+-@\t", *first) ? "'" : "");
    for (; *string; string++)
        text_append(output, *string == '"' ? "\"\"" : string, *string == '"' ? 2 : 1);
    text_add(output, needs_quotes ? "\"" : "");
    output->failed |= escaped.failed;
    text_free(&escaped);
}

static void write_cell(const json_t *value, text *output)
{
    if (json_is_string(value))
        report_add_csv_cell(output, json_string_value(value), false);
    else
        result_write_value(value, output);
    for (size_t i = 0; i < json_array_size(value); i++) {
        text_add(output, i ? "x" : "");
        write_cell(json_array_get(value, i), output);
    }
}

/* A name that a fixed column has too, such as `block`, is told from it by `prefix`. */
static void write_varied_heading(const char *prefix, const char *name, const char *columns,
                                 text *output)
{
    for (column each; read_column(&columns, &each);)
        text_add(output, string_equal(each.heading, name) ? prefix : "");
    report_add_csv_cell(output, name, false);
}

/* The names that vary come first. With `row` NULL, this writes the headings. */
static void write_row(const json_t *result, const json_t *point, const json_t *row,
                      const char *columns, text *output)
{
    if (result_at(result, "sweep")) {
        if (row)
            write_cell(result_at(point, "value"), output);
        else
            write_varied_heading("sweep.", result_string_at(result, "sweep.name"), columns, output);
        text_add(output, ",");
    }
    const char *name;
    json_t *values;
    json_object_foreach(result_at(result, "space"), name, values)
    {
        if (row)
            write_cell(json_object_get(result_at(row, "config"), name), output);
        else
            write_varied_heading("config.", name, columns, output);
        text_add(output, ",");
    }
    for (column each; read_column(&columns, &each);) {
        if (row)
            write_cell(result_at(row, each.path), output);
        else
            text_add(output, each.heading);
        text_add(output, *columns ? "," : "\n");
    }
}

/* Several tables in one, told apart by the first column. */
static void write_profile(const json_t *result, text *output)
{
    static const char *const parts[] = {"kernels", "copies", "api", "ranges"};
    text_add(output, "table,");
    write_row(result, NULL, NULL, profile_columns, output);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        const json_t *rows = result_at(result, parts[i]);
        for (size_t j = 0; j < json_array_size(rows); j++) {
            text_printf(output, "%s,", parts[i]);
            write_row(result, result, json_array_get(rows, j), profile_columns, output);
        }
    }
}

void report_csv(const json_t *result, text *output)
{
    if (string_equal(result_string_at(result, "kind"), "profile")) {
        write_profile(result, output);
        return;
    }
    size_t chosen = 0;
    while (!string_equal(tables[chosen].kind, report_view_name(result)))
        chosen++;
    write_row(result, NULL, NULL, tables[chosen].columns, output);
    const json_t *points = result_at(result, "sweep.points");
    for (size_t i = 0; i < (points ? json_array_size(points) : 1); i++) {
        const json_t *point = points ? json_array_get(points, i) : result;
        const json_t *rows = tables[chosen].rows ? result_at(point, tables[chosen].rows) : NULL;
        for (size_t j = 0; j < (tables[chosen].rows ? json_array_size(rows) : 1); j++)
            write_row(result, point, rows ? json_array_get(rows, j) : point, tables[chosen].columns,
                      output);
    }
}
