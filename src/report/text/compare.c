/* The screen of `compare`, and those of sweeps. */
#include "report/text/table.h"

#include <math.h>

static void add_ratio(table *grid, const json_t *entry)
{
    TABLE_CELL(grid, "%s", units_fine_ratio(result_figure_at(entry, "ratio")).text);
    if (result_at(entry, "ratio_low"))
        TABLE_CELL(grid, "%s to %s", units_fine_ratio(result_figure_at(entry, "ratio_low")).text,
                   units_fine_ratio(result_figure_at(entry, "ratio_high")).text);
    else
        TABLE_CELL(grid, "unknown");
    TABLE_CELL(grid, "%s", result_string_at(entry, "verdict"));
}

static void add_entries(table *grid, const json_t *point)
{
    const json_t *entries = result_at(point, "entries");
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *check = result_string_at(entry, "check.verdict");
        table_add_value(grid, i == 0 ? result_at(point, "value") : NULL);
        TABLE_CELL(grid, "%s", result_string_at(entry, "name"));
        TABLE_CELL(grid, "%s", units_fine_time(result_figure_at(entry, "median_ns")).text);
        if (!result_at(entry, "median_ns"))
            string_list_extend(&grid->cells, (const char *[]){"", "", "", NULL});
        else if (i > 0)
            add_ratio(grid, entry);
        else
            string_list_extend(&grid->cells, (const char *[]){"1", "", "", NULL});
        TABLE_CELL(grid, "%s", i == 0 && string_equal(check, "unchecked") ? "" : check);
    }
}

static void write_failed_check(screen *view, const json_t *result)
{
    bool is_wrong = result_has_mismatch(result);
    if (!is_wrong && !result_at(result, "check.is_empty"))
        return;
    screen_print(view, is_wrong ? STYLE_BAD : STYLE_WARN, "\n  %s",
                 result_string_at(result, "check.verdict"));
    screen_tab(view, SCREEN_INDENT);
    screen_paragraph(view, STYLE_PLAIN, result_string_at(result, "check.reason"));
}

/* A sweep's points may differ in their clock, and one that went out of bounds has none. */
static void write_method(screen *view, const json_t *result,
                         const json_t *(*time_of)(const json_t *))
{
    const json_t *points = result_at(result, "sweep.points");
    const json_t *first = time_of(result);
    for (size_t i = 0; i < json_array_size(points) && !result_at(first, "clock"); i++)
        first = time_of(json_array_get(points, i));
    const char *clock = result_string_at(first, "clock");
    if (!*clock)
        return;
    screen_print(view, STYLE_DIM, "  %s", screen_clock_name(clock));
    for (size_t i = 1; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        const char *own = result_string_at(time_of(point), "clock");
        if (!*own || string_equal(own, clock))
            continue;
        text value = {0};
        result_write_value(result_at(point, "value"), &value);
        screen_print(view, STYLE_WARN, ", but %s from %s", screen_clock_name(own),
                     text_string(&value));
        text_free(&value);
        clock = own;
    }
    screen_print(view, STYLE_DIM, ", %s cache\n", result_string_at(first, "cache"));
}

static const json_t *time_of_run(const json_t *point)
{
    return result_at(point, "time");
}

static const json_t *time_of_comparison(const json_t *point)
{
    return time_of_run(json_array_get(result_at(point, "entries"), 0));
}

void screen_compare(screen *view, const json_t *result)
{
    const json_t *points = result_at(result, "sweep.points");
    if (result_at(result, "device"))
        screen_print(view, STYLE_BOLD, "On %s\n\n", result_string_at(result, "device.name"));
    if (result_at(result, "arguments")) {
        screen_arguments(view, result_at(result, "arguments"));
        screen_print(view, STYLE_PLAIN, "\n");
    }
    table grid = {.column_count = 7};
    string_list_extend(&grid.cells,
                       (const char *[]){result_string_at(result, "sweep.name"), "entry", "time",
                                        "ratio", "interval", "verdict", "output", NULL});
    add_entries(&grid, result);
    for (size_t i = 0; i < json_array_size(points); i++)
        add_entries(&grid, json_array_get(points, i));
    screen_table(view, &grid);
    write_method(view, result, time_of_comparison);
    write_failed_check(view, result);
    screen_findings(view, result);
}

static void add_figure(table *grid, const json_t *point, const char *path, quantity shown)
{
    TABLE_CELL(grid, "%s", result_figure_at(point, path) > 0 ? shown.text : "");
}

static void add_point(table *grid, const json_t *point)
{
    table_add_value(grid, result_at(point, "value"));
    TABLE_CELL(grid, "%s x %s", screen_extents(result_at(point, "launch.grid")).text,
               screen_extents(result_at(point, "launch.block")).text);
    add_figure(grid, point, "time.median_ns",
               units_fine_time(result_figure_at(point, "time.median_ns")));
    add_figure(grid, point, "rates.bytes_per_s",
               units_rate(result_figure_at(point, "rates.bytes_per_s"), "B/s"));
    quantity cycles;
    FORMAT(cycles.text, "%.0f", result_figure_at(point, "block_clocks.mean_cycles"));
    add_figure(grid, point, "block_clocks.mean_cycles", cycles);
    add_figure(grid, point, "reference.speedup",
               units_ratio(result_figure_at(point, "reference.speedup")));
    add_figure(grid, point, "reference.speedup_with_copies",
               units_ratio(result_figure_at(point, "reference.speedup_with_copies")));
    TABLE_CELL(grid, "%s", result_string_at(point, "check.verdict"));
}

/* The first point from which the GPU stays ahead. */
static void write_crossover(screen *view, const json_t *result)
{
    const json_t *points = result_at(result, "sweep.points");
    size_t first = json_array_size(points);
    if (!result_at(json_array_get(points, first - 1), "reference.speedup_with_copies"))
        return;
    while (first > 0 &&
           result_figure_at(json_array_get(points, first - 1), "reference.speedup_with_copies") > 1)
        first--;
    if (first == json_array_size(points)) {
        screen_print(view, STYLE_PLAIN,
                     "\n  With its copies, the GPU is behind the reference at the last value.\n");
        return;
    }
    text value = {0};
    result_write_value(result_at(json_array_get(points, first), "value"), &value);
    screen_print(view, STYLE_PLAIN,
                 "\n  With its copies, the GPU beats the reference from %s=%s on.\n",
                 result_string_at(result, "sweep.name"), text_string(&value));
    text_free(&value);
}

void screen_run_sweep(screen *view, const json_t *result)
{
    const json_t *points = result_at(result, "sweep.points");
    screen_heading(view, result);
    table grid = {.column_count = 8};
    string_list_extend(&grid.cells, (const char *[]){result_string_at(result, "sweep.name"),
                                                     "launch", "time", "memory", "cycles a block",
                                                     "speed-up", "with copies", "check", NULL});
    for (size_t i = 0; i < json_array_size(points); i++)
        add_point(&grid, json_array_get(points, i));
    screen_table(view, &grid);
    write_method(view, result, time_of_run);
    write_crossover(view, result);
    write_failed_check(view, result);
    screen_findings(view, result);
}
