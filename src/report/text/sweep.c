/* The screen of `run --sweep`, and the lines that `compare` shares with it. */
#include "report/text/sweep.h"

#include "report/text/parts.h"

void screen_failed_check(screen *view, const json_t *result)
{
    bool is_wrong = shows_mismatch(result);
    if (!is_wrong && !result_at(result, "check.is_empty"))
        return;
    screen_print(view, is_wrong ? STYLE_BAD : STYLE_WARN, "\n  %s",
                 result_string_at(result, "check.verdict"));
    screen_tab(view, SCREEN_INDENT);
    screen_paragraph(view, STYLE_PLAIN, result_string_at(result, "check.reason"));
}

/* Of a run, or of a comparison's first entry. */
static const json_t *time_of(const json_t *point)
{
    const json_t *first_entry = json_array_get(result_at(point, "entries"), 0);
    return result_at(first_entry ? first_entry : point, "time");
}

/* A sweep's points may differ in their clock, and one that went out of bounds has none. */
void screen_method(screen *view, const json_t *result)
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
    screen_heading(view, result);
    screen_origin(view, json_array_get(result_at(result, "sweep.points"), 0), NULL);
    table grid = TABLE(result_string_at(result, "sweep.name"), "launch", "time", "memory",
                       "cycles a block", "speed-up", "with copies", "check");
    FOR_EACH_AT (point, result, "sweep.points")
        add_point(&grid, point);
    screen_table(view, &grid);
    screen_method(view, result);
    write_crossover(view, result);
    screen_failed_check(view, result);
    screen_findings(view, result);
}
