/* The verdict on headroom, and a table of the lines that cost most. */
#include "report/text/counts.h"

#include <math.h>

enum { MOST_LINES = 6, MOST_ROWS_A_LINE = 4 };

static const double least_cost_share = 0.03;

static bool is_costly(const json_t *counts, const json_t *line)
{
    double own_share = result_figure_at(line, "cost_share");
    size_t costlier = 0;
    FOR_EACH_AT (other, counts, "lines")
        costlier += result_figure_at(other, "cost_share") > own_share;
    return own_share >= least_cost_share && costlier < MOST_LINES;
}

static void add_place(table *grid, const json_t *result, const json_t *line, bool is_first)
{
    const char *file = result_string_at(line, "file");
    bool is_own = string_equal(file, result_string_at(result, "file"));
    if (is_first)
        TABLE_CELL(grid, "%s%s%.0f", is_own ? "" : file, is_own ? "" : ":",
                   result_figure_at(line, "line"));
    else
        TABLE_CELL(grid, "%s", "");
    TABLE_CELL(grid, "%s", is_first ? SHOWN(share, line, "cost_share") : "");
}

static void add_access(table *grid, const json_t *access)
{
    bool is_shared = string_equal(result_string_at(access, "space"), "shared");
    double each =
        result_figure_at(access, is_shared ? "wavefronts_per_request" : "sectors_per_request");
    double best = result_figure_at(access, "best_per_request");
    char beside_best[32] = "";
    if (each > 1.05 * best)
        FORMAT(beside_best, ", at best %.2g", best);
    TABLE_CELL(grid, "%s %s", result_string_at(access, "verb"), result_string_at(access, "array"));
    TABLE_CELL(grid, "%s", SHOWN(count, access, "requests"));
    TABLE_CELL(grid, "%.2g %s%s%s", each, is_shared ? "wavefront" : "sector",
               fabs(each - 1) < 0.05 ? "" : "s", beside_best);
    TABLE_CELL(grid, "%.2g x %.0f B", result_figure_at(access, "active_lanes"),
               result_figure_at(access, "bytes_per_lane"));
}

static void add_line(table *grid, const json_t *result, const json_t *line)
{
    FOR_EACH_AT (access, line, "accesses") {
        if (i >= MOST_ROWS_A_LINE)
            continue;
        add_place(grid, result, line, i == 0);
        add_access(grid, access);
    }
    if (result_integer_at(line, "instructions") == 0)
        return;
    add_place(grid, result, line, json_array_size(result_at(line, "accesses")) == 0);
    TABLE_CELL(grid, "computes");
    TABLE_CELL(grid, "%s", SHOWN(count, line, "instructions"));
    TABLE_CELL(grid, "%s", "");
    TABLE_CELL(grid, "%.2g", result_figure_at(line, "instruction_lanes"));
}

void screen_counts(screen *view, const json_t *result)
{
    const json_t *counts = result_at(result, "counts");
    if (result_at(result, "headroom"))
        screen_labelled_paragraph(view, "headroom", STYLE_PLAIN,
                                  result_string_at(result, "headroom.message"));
    if (result_at(result, "no_counts")) {
        screen_label(view, "counts");
        screen_print(view, STYLE_WARN, "none: ");
        screen_paragraph(view, STYLE_PLAIN, result_string_at(result, "no_counts"));
    }
    if (!counts)
        return;
    SCREEN_LINE(view, "counts", STYLE_PLAIN, "from %.0f of %.0f block%s, on the CPU%s\n",
                result_figure_at(counts, "blocks_counted"), result_figure_at(counts, "blocks"),
                result_integer_at(counts, "blocks") == 1 ? "" : "s",
                json_is_true(result_at(counts, "partial"))
                    ? "; it is so long that only its start was counted"
                    : "");
    table grid = TABLE("line", "cost", "a warp", "times", "each time", "lanes");
    FOR_EACH_AT (line, counts, "lines")
        if (is_costly(counts, line))
            add_line(&grid, result, line);
    if (grid.cells.count == grid.column_count) {
        string_list_free(&grid.cells);
        return;
    }
    screen_print(view, STYLE_PLAIN, "\n");
    screen_table(view, &grid);
}
