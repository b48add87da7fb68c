/* nvprof's summaries: of the process, of each GPU, and of each NVTX range. */
#include "profile/nvprof/summaries.h"

#include "profile/nvprof/names.h"

#include <string.h>

typedef enum row_group { GROUP_RANGE, GROUP_GPU, GROUP_API, GROUP_COUNT } row_group;

static const sheet_column columns[] = {
    {"Type", "Type", CELL_TEXT, 16}, {"Time(%)", "Time(%)", CELL_PERCENT, 7},
    {"Time", "Time", CELL_TIME, 8},  {"Calls", "Calls", CELL_COUNT, 8},
    {"Avg", "Avg", CELL_TIME, 8},    {"Min", "Min", CELL_TIME, 8},
    {"Max", "Max", CELL_TIME, 8},    {"Name", "Name", CELL_NAME, 0},
};

static void add_group(sheet *table, row_group group, const json_t *rows)
{
    static const char *const labels[GROUP_COUNT][2] = {
        {"Range:", "Range:"}, {"GPU activities:", "GPU activities"}, {"API calls:", "API calls"}};
    double group_ns = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        group_ns += result_figure_at(json_array_get(rows, i), "total_ns");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        json_int_t total_ns = result_integer_at(row, "total_ns");
        json_int_t calls = result_integer_at(row, "calls");
        json_int_t mean_ns = calls > 0 ? total_ns / calls : 0;
        const char *name = result_string_at(row, "name");
        if (result_at(row, "symbol"))
            name = nvprof_kernel_name(table->report, result_string_at(row, "symbol"));
        cell cells[] = {
            TEXT_CELL(sheet_is_csv(table) || i == 0 ? labels[group][sheet_is_csv(table)] : ""),
            NUMBER_CELL(group_ns > 0 ? 100 * (double)total_ns / group_ns : 0),
            NUMBER_CELL(total_ns),
            NUMBER_CELL(calls),
            NUMBER_CELL(mean_ns),
            NUMBER_CELL(result_integer_at(row, "min_ns")),
            NUMBER_CELL(result_integer_at(row, "max_ns")),
            TEXT_CELL(name)};
        sheet_add(table, cells);
    }
}

/* A group that was not asked for is NULL. `where` ends the sentence about an empty one. */
static void print_groups(const nvprof_report *report, json_t *const groups[GROUP_COUNT],
                         const char *where)
{
    static const char *const nothing[GROUP_COUNT] = {NULL, "kernels", "API activities"};
    sheet table = {report, columns, .column_count = COUNT_OF(columns)};
    for (row_group group = 0; group < GROUP_COUNT; group++)
        add_group(&table, group, groups[group]);
    for (row_group group = 0; group < GROUP_COUNT; group++) {
        if (groups[group] && json_array_size(groups[group]) == 0)
            fprintf(report->file, "No %s were profiled%s.\n", nothing[group], where);
        else if (groups[group] && !table.has_begun)
            sheet_begin(&table);
        add_group(&table, group, groups[group]);
    }
    sheet_end(&table);
}

/* `queries` has one for each group, or NULL. This takes the reference to `parameters`. */
static ww_status print_summary(const nvprof_report *report, const char *const queries[GROUP_COUNT],
                               json_t *parameters, const char *where)
{
    result_set(parameters, "process", json_integer(report->process));
    json_t *groups[GROUP_COUNT] = {0};
    ww_status status = WW_OK;
    for (row_group group = 0; status == WW_OK && group < GROUP_COUNT; group++) {
        if (!queries[group])
            continue;
        groups[group] = json_array();
        status =
            store_rows(report->profile, queries[group], json_incref(parameters), groups[group]);
    }
    if (status == WW_OK)
        print_groups(report, groups, where);
    for (row_group group = 0; group < GROUP_COUNT; group++)
        json_decref(groups[group]);
    json_decref(parameters);
    return status;
}

static ww_status print_device(sqlite3_stmt *row, void *context)
{
    const nvprof_report *report = context;
    fputs("\n", report->file);
    nvprof_banner(report, "Device \"%s (%s)\"", row_text(row, 1), row_text(row, 0));
    return print_summary(report, (const char *[GROUP_COUNT]){[GROUP_GPU] = "nvprof_gpu_summary"},
                         row_object(row), "");
}

typedef struct range_listing {
    const nvprof_report *report;
    json_t *previous;
} range_listing;

static ww_status print_range(sqlite3_stmt *row, void *context)
{
    range_listing *listing = context;
    const nvprof_report *report = listing->report;
    json_t *range = row_object(row);
    const char *domain = result_string_at(range, "domain");
    bool is_new_thread =
        !json_equal(result_at(range, "thread"), result_at(listing->previous, "thread"));
    if (!listing->previous) {
        fputs("\n", report->file);
        nvprof_banner(report, "NVTX result:");
    }
    if (is_new_thread)
        nvprof_banner(report, "  Thread \"<unnamed>\" (id = %s)", row_text(row, 0));
    if (is_new_thread || !string_equal(domain, result_string_at(listing->previous, "domain")))
        nvprof_banner(report, "    Domain \"%s\"", *domain ? domain : "<unnamed>");
    nvprof_banner(report, "      Range \"%s\"", result_string_at(range, "range"));
    json_decref(listing->previous);
    listing->previous = json_incref(range);

    unsigned switches = report->options->switches;
    result_set(range, "is_text", json_integer(!(switches & NVPROF_CSV)));
    const char *queries[] = {"nvprof_range",
                             switches & NVPROF_GPU_SUMMARY ? "nvprof_range_work" : NULL,
                             switches & NVPROF_API_SUMMARY ? "nvprof_range_calls" : NULL};
    WW_TRY(print_summary(report, queries, range, " in this range"));
    fputs("\n", report->file);
    return WW_OK;
}

ww_status nvprof_print_summaries(nvprof_report *report)
{
    unsigned switches = report->options->switches;
    if (switches & NVPROF_PER_GPU)
        return store_visit(report->profile, "nvprof_devices",
                           json_pack("{s:I}", "process", report->process), print_device, report);
    const char *queries[] = {NULL, switches & NVPROF_GPU_SUMMARY ? "nvprof_gpu_summary" : NULL,
                             switches & NVPROF_API_SUMMARY ? "nvprof_api_summary" : NULL};
    WW_TRY(print_summary(report, queries, json_object(), ""));
    if (!report->has_ranges)
        return WW_OK;
    range_listing listing = {report, NULL};
    ww_status status =
        store_visit(report->profile, "nvprof_ranges",
                    json_pack("{s:I}", "process", report->process), print_range, &listing);
    json_decref(listing.previous);
    return status;
}
