/* The screen of `compare`. */
#include "report/text/parts.h"
#include "report/text/sweep.h"

static void add_ratio(table *grid, const json_t *entry)
{
    TABLE_CELL(grid, "%s", SHOWN(fine_ratio, entry, "ratio"));
    if (result_at(entry, "ratio_low"))
        TABLE_CELL(grid, "%s to %s", SHOWN(fine_ratio, entry, "ratio_low"),
                   SHOWN(fine_ratio, entry, "ratio_high"));
    else
        TABLE_CELL(grid, "unknown");
    TABLE_CELL(grid, "%s", result_string_at(entry, "verdict"));
}

static void add_entries(table *grid, const json_t *point)
{
    FOR_EACH_AT (entry, point, "entries") {
        const char *check = result_string_at(entry, "check.verdict");
        table_add_value(grid, i == 0 ? result_at(point, "value") : NULL);
        TABLE_CELL(grid, "%s", result_string_at(entry, "name"));
        TABLE_CELL(grid, "%s", SHOWN(fine_time, entry, "median_ns"));
        if (!result_at(entry, "median_ns"))
            string_list_extend(&grid->cells, (const char *[]){"", "", "", NULL});
        else if (i > 0)
            add_ratio(grid, entry);
        else
            string_list_extend(&grid->cells, (const char *[]){"1", "", "", NULL});
        TABLE_CELL(grid, "%s", i == 0 && string_equal(check, "unchecked") ? "" : check);
    }
}

static void write_compare(screen *view, const json_t *result)
{
    if (result_at(result, "device"))
        screen_print(view, STYLE_BOLD, "On %s\n\n", result_string_at(result, "device.name"));
    const json_t *first_point = json_array_get(result_at(result, "sweep.points"), 0);
    FOR_EACH_AT (entry, first_point ? first_point : result, "entries")
        screen_origin(view, entry, result_string_at(entry, "kernel"));
    if (result_at(result, "arguments")) {
        screen_arguments(view, result);
        screen_print(view, STYLE_PLAIN, "\n");
    }
    table grid = TABLE(result_string_at(result, "sweep.name"), "entry", "time", "ratio", "interval",
                       "verdict", "output");
    add_entries(&grid, result);
    FOR_EACH_AT (point, result, "sweep.points")
        add_entries(&grid, point);
    screen_table(view, &grid);
    screen_method(view, result);
    screen_failed_check(view, result);
    screen_findings(view, result);
}

const result_screen compare_screen = {"compare", write_compare};
