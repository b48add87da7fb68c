/* The screen of `profile`. */
#include "base/list.h"
#include "options/request.h"
#include "report/text/explain.h"

#include <math.h>
#include <string.h>

enum { SHORT_TABLE_ROWS = 12, BAR_WIDTH = 24, SHORT_COMMAND_BYTES = 200, SHORT_SITE_BYTES = 44 };

#define FIGURE(key) result_figure_at(row, key)
#define TIME_CELL(key) TABLE_CELL(grid, "%s", SHOWN(time, row, key))

static void write_heading(screen *view, const json_t *result)
{
    const json_t *runs = result_at(result, "runs");
    const json_t *row = json_array_get(runs, 0);
    const char *device = result_string_at(json_array_get(result_at(result, "devices"), 0), "name");
    screen_print(view, STYLE_BOLD, "%.*s", SHORT_COMMAND_BYTES, result_string_at(row, "command"));
    screen_print(view, STYLE_PLAIN, "%s%s", *device ? ", on " : "", device);
    if (json_array_size(runs) > 1)
        screen_print(view, STYLE_PLAIN, ", merged from %zu runs", json_array_size(runs));
    else if (result_at(row, "signal"))
        screen_print(view, STYLE_BAD, ", ended by a signal (%s)",
                     strsignal((int)result_integer_at(row, "signal")));
    else if (FIGURE("exit_status") > 0)
        screen_print(view, STYLE_BAD, ", exit status %.0f", FIGURE("exit_status"));
    screen_print(view, STYLE_PLAIN, "\n\n");
}

static void write_phase(screen *view, const char *label, double time_ns, double share,
                        const char *meaning)
{
    SCREEN_LINE(view, label, STYLE_PLAIN, "%s", units_time(time_ns).text);
    screen_tab(view, SCREEN_INDENT + 10);
    screen_print(view, STYLE_PLAIN, "%5.1f%% ", 100 * share);
    for (long i = 0; i < lround(fmin(share, 1) * BAR_WIDTH); i++)
        screen_print(view, STYLE_PLAIN, "█");
    if (*meaning)
        screen_tab(view, SCREEN_INDENT + 18 + BAR_WIDTH);
    screen_print(view, STYLE_DIM, "%s\n", meaning);
}

static void write_phases(screen *view, const json_t *result)
{
    static const struct {
        const char *key;
        const char *label;
        const char *meaning;
        bool is_always_shown;
    } phases[] = {
        {"startup", "start-up", "until CUDA and its context were ready", true},
        {"compile", "JIT", "at most: host work before a module load", false},
        {"loading", "loading", "modules, and the driver's compiler", true},
        {"allocation", "allocation", "", true},
        {"copies", "copies", "", true},
        {"kernels", "kernels", "", true},
        {"idle", "GPU idle", "host work, and gaps between launches", true},
        {"exit", "exit", "from exit() until the process had gone", false},
        {"profiler", "profiler", "setting up and finishing the recording", false},
        {"paused", "paused", "outside the profiler start and stop calls", false},
    };
    double wall_ns = result_figure_at(result, "wall_ns");
    SCREEN_LINE(view, "wall time", STYLE_BOLD, "%s", units_time(wall_ns).text);
    screen_print(view, STYLE_DIM, "%s\n",
                 json_array_size(result_at(result, "runs")) > 1 ? ", the mean of the runs" : "");
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        double time_ns = result_figure_at(result_at(result, "phases_ns"), phases[i].key);
        if (time_ns > 0 || (time_ns == 0 && phases[i].is_always_shown))
            write_phase(view, phases[i].label, time_ns, time_ns / wall_ns, phases[i].meaning);
    }
}

static void add_span(table *grid, double least, double most)
{
    if (least == most)
        TABLE_CELL(grid, "%.0f", least);
    else
        TABLE_CELL(grid, "%.0f..%.0f", least, most);
}

/* Empty for 0, so that a column of them is left out. */
static void add_rare_count(table *grid, double count)
{
    if (count > 0)
        TABLE_CELL(grid, "%.0f", count);
    else
        table_add_value(grid, NULL);
}

static void add_times(table *grid, const json_t *row)
{
    TIME_CELL("total_ns");
    TABLE_CELL(grid, "%.0f", FIGURE("calls"));
    TIME_CELL("mean_ns");
}

static void add_kernel(table *grid, const json_t *row)
{
    add_times(grid, row);
    add_span(grid, FIGURE("min_blocks"), FIGURE("max_blocks"));
    add_span(grid, FIGURE("min_threads"), FIGURE("max_threads"));
    add_rare_count(grid, FIGURE("graph_calls"));
    TABLE_CELL(grid, "%s", result_string_at(row, grid->is_full ? "name" : "short_name"));
}

static void add_copy(table *grid, const json_t *row)
{
    static const char *const spelled_out[][2] = {{"HtoD", "host to device"},
                                                 {"DtoH", "device to host"},
                                                 {"DtoD", "device to device"},
                                                 {"PtoP", "GPU to GPU"}};
    add_times(grid, row);
    TABLE_CELL(grid, "%s", SHOWN(bytes, row, "bytes"));
    TABLE_CELL(grid, "%s", units_rate(FIGURE("bytes_per_s"), "B/s").text);
    const char *name = result_string_at(row, "name");
    for (size_t i = 0; i < COUNT_OF(spelled_out); i++)
        name = string_equal(name, spelled_out[i][0]) ? spelled_out[i][1] : name;
    const char *memory = result_string_at(row, "memory");
    TABLE_CELL(grid, string_equal(memory, "device") ? "%s" : "%s, %s", name, memory);
}

static void add_call(table *grid, const json_t *row)
{
    add_times(grid, row);
    TIME_CELL("max_ns");
    add_rare_count(grid, FIGURE("failed_calls"));
    TABLE_CELL(grid, FIGURE("startup_ns") > 0 ? "%s (%s of it is start-up)" : "%s",
               result_string_at(row, "name"), SHOWN(time, row, "startup_ns"));
}

static void add_range(table *grid, const json_t *row)
{
    add_times(grid, row);
    TIME_CELL("gpu_ns");
    const char *domain = result_string_at(row, "domain");
    TABLE_CELL(grid, "%s%s%s", domain, *domain ? ": " : "", result_string_at(row, "name"));
}

static void add_work(table *grid, const json_t *row)
{
    TABLE_CELL(grid, "%.0f", FIGURE("kernels"));
    TIME_CELL("kernel_ns");
    TABLE_CELL(grid, "%.0f", FIGURE("copies"));
    TIME_CELL("copy_ns");
}

static void add_stream(table *grid, const json_t *row)
{
    add_work(grid, row);
    TABLE_CELL(grid, "%.0f on GPU %.0f, process %.0f", FIGURE("stream"), FIGURE("device"),
               FIGURE("pid"));
}

static void add_device(table *grid, const json_t *row)
{
    add_work(grid, row);
    TABLE_CELL(grid, "%.0f: %s%s%s", FIGURE("device"), result_string_at(row, "name"),
               result_at(row, "host") ? " on " : "", result_string_at(row, "host"));
}

static void add_process(table *grid, const json_t *row)
{
    add_work(grid, row);
    table_add_value(grid, result_at(row, "rank"));
    TABLE_CELL(grid, "%.0f: %.*s", FIGURE("pid"), grid->is_full ? INT32_MAX : 50,
               result_string_at(row, "command"));
}

/* As `train.py:12`; without a line, the function. */
static void write_place(const json_t *site, const char *prefix, bool is_full, text *place)
{
    char key[32];
    FORMAT(key, "%sfile", prefix);
    const char *file = result_string_at(site, key);
    FORMAT(key, "%sline", prefix);
    double line = result_figure_at(site, key);
    FORMAT(key, "%sfunction", prefix);
    if (line > 0)
        text_printf(place, "%s:%.0f", is_full ? file : basename(file), line);
    else
        text_add(place, result_string_at(site, key));
}

/* Empty for 0, so that a column of them is left out. */
static void add_rare_time(table *grid, const json_t *row, const char *key)
{
    if (FIGURE(key) > 0)
        TIME_CELL(key);
    else
        table_add_value(grid, NULL);
}

static void add_site(table *grid, const json_t *row)
{
    static const char *const keys[] = {"kernel_ns", "copy_ns", "wait_ns", "allocation_ns",
                                       "idle_ns"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_rare_time(grid, row, keys[i]);
    text place = {0};
    bool is_same_file =
        string_equal(result_string_at(row, "file"), result_string_at(row, "idle_after_file"));
    if (is_same_file && result_at(row, "idle_after_line"))
        text_printf(&place, "line %.0f", FIGURE("idle_after_line"));
    else if (result_at(row, "idle_after_line"))
        write_place(row, "idle_after_", false, &place);
    TABLE_CELL(grid, "%s", text_string(&place));
    text_clear(&place);
    write_place(row, "", grid->is_full, &place);
    const char *source = result_string_at(row, "source");
    size_t length = strlen(source);
    size_t shown = grid->is_full ? length : 0;
    while (shown < length && place.size + shown < SHORT_SITE_BYTES)
        shown += larger(utf8_length(source + shown, length - shown), 1);
    TABLE_CELL(grid, "%s%s%.*s%s", text_string(&place), *source ? "  " : "", (int)shown, source,
               shown < length ? "…" : "");
    text_free(&place);
}

static const struct {
    const char *key;
    size_t fewest_rows; /* that are worth a table */
    void (*add_row)(table *grid, const json_t *row);
    const char *headings[MOST_COLUMNS];
} tables[] = {
    {"sites",
     1,
     add_site,
     {"kernels", "copies", "waiting", "allocating", "GPU idle", "after", "line"}},
    {"kernels",
     1,
     add_kernel,
     {"total", "calls", "mean", "blocks", "threads", "in graphs", "kernel"}},
    {"copies", 1, add_copy, {"total", "calls", "mean", "bytes", "rate", "copy"}},
    {"api", 1, add_call, {"total", "calls", "mean", "longest", "failed", "API call"}},
    {"ranges", 1, add_range, {"total", "calls", "mean", "its thread's GPU work", "NVTX range"}},
    {"streams", 2, add_stream, {"kernels", "time", "copies", "time", "stream"}},
    {"devices", 2, add_device, {"kernels", "time", "copies", "time", "GPU"}},
    {"processes", 2, add_process, {"kernels", "time", "copies", "time", "rank", "process"}},
};

static void write_table(screen *view, size_t which, const json_t *rows)
{
    size_t row_count = json_array_size(rows);
    if (row_count < tables[which].fewest_rows)
        return;
    table grid = table_create(tables[which].headings);
    grid.has_figures_first = true;
    grid.is_full = view->is_full;
    size_t shown = view->is_full ? row_count : smaller(row_count, SHORT_TABLE_ROWS);
    for (size_t i = 0; i < shown; i++)
        tables[which].add_row(&grid, json_array_get(rows, i));
    screen_print(view, STYLE_PLAIN, "\n");
    screen_table(view, &grid);
    if (shown < row_count)
        screen_print(view, STYLE_DIM, "  and %zu more (--full shows them)\n", row_count - shown);
}

static void write_imbalance(screen *view, const json_t *row)
{
    screen_print(view, STYLE_PLAIN, "\n");
    SCREEN_LINE(view, "imbalance", STYLE_PLAIN,
                "kernels take %s to %s a rank; the slowest, rank %.0f, takes %s the mean\n",
                SHOWN(time, row, "min_kernel_ns"), SHOWN(time, row, "max_kernel_ns"),
                FIGURE("slowest_rank"), SHOWN(ratio, row, "ratio"));
}

static void write_finding(screen *view, const json_t *row, const json_t *result)
{
    double wall_ns = result_figure_at(result, "wall_ns");
    bool is_merged = json_array_size(result_at(result, "runs")) > 1;
    bool is_error = string_equal(result_string_at(row, "severity"), "error");
    screen_print(view, is_error ? STYLE_BAD : STYLE_WARN, "\n  %s", result_string_at(row, "rule"));
    if (result_at(row, "stake_ns"))
        screen_print(view, STYLE_PLAIN, ": %s at stake, %s of the wall time",
                     SHOWN(time, row, "stake_ns"), units_share(FIGURE("stake_ns") / wall_ns).text);
    screen_print(view, STYLE_DIM, "%s\n",
                 is_merged && !is_error ? " (in the mean run; the evidence is of all)" : "");
    text place = {0};
    write_place(row, "", view->is_full, &place);
    if (place.size > 0)
        SCREEN_LINE(view, "  at", STYLE_PLAIN, "%s\n", text_string(&place));
    text_free(&place);
    screen_labelled_paragraph(view, "  evidence", STYLE_PLAIN, result_string_at(row, "message"));
    screen_labelled_paragraph(view, "  remedy", STYLE_PLAIN, result_string_at(row, "remedy"));
}

static void write_capture(screen *view, const json_t *saved)
{
    text folder = {0};
    text_add_shell_word(&folder, result_string_at(saved, "folder"));
    screen_print(view, STYLE_PLAIN, "\n");
    SCREEN_LINE(view, "captured", STYLE_PLAIN, "one launch of %s\n",
                result_string_at(saved, "kernel"));
    SCREEN_LINE(view, "", STYLE_DIM, "warpwatch run%s [--source FILE.cu]\n", text_string(&folder));
    text_free(&folder);
}

static void write_replays(screen *view, const json_t *result)
{
    if (result_at(result, "replaying"))
        screen_print(view, STYLE_DIM, "\nReplaying %s to measure fixes...\n",
                     result_string_at(result, "replaying"));
    FOR_EACH_AT (entry, result, "explained")
        screen_explained_kernel(view, entry);
    if (result_at(result, "capture"))
        write_capture(view, result_at(result, "capture"));
}

static void write_profile(screen *view, const json_t *result)
{
    write_heading(view, result);
    write_phases(view, result);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        write_table(view, i, result_at(result, tables[i].key));
    if (result_at(result, "imbalance.ratio"))
        write_imbalance(view, result_at(result, "imbalance"));
    FOR_EACH_AT (found, result, "findings")
        write_finding(view, found, result);
    write_replays(view, result);
}

const result_screen profile_screen = {"profile", write_profile};
const result_screen replays_screen = {"replays", write_replays};
