/* The result of `warpwatch profile`. */
#include "profile/analyse/summary.h"

#include "base/demangle.h"
#include "profile/store/totals.h"

enum { MOST_RANGE_NAMES = 1000 };

void kernel_row_add_names(json_t *row)
{
    text name = {0};
    text short_name = {0};
    demangle_function_name(result_string_at(row, "symbol"), &name);
    demangle_shorten(text_string(&name), &short_name);
    result_set(row, "name", result_string(text_string(&name)));
    result_set(row, "short_name", result_string(text_string(&short_name)));
    text_free(&name);
    text_free(&short_name);
}

static ww_status add_table(store *profile, const char *name, json_t *result)
{
    result_set(result, name, json_array());
    return store_rows(profile, name, json_pack("{s:i}", "limit", MOST_RANGE_NAMES + 1),
                      result_at(result, name));
}

static ww_status add_note(sqlite3_stmt *row, void *result)
{
    result_note(result, "%s", row_text(row, 0));
    return WW_OK;
}

static ww_status set_imbalance(sqlite3_stmt *row, void *result)
{
    result_set(result, "imbalance", row_object(row));
    return WW_OK;
}

static ww_status add_columns(sqlite3_stmt *row, void *result)
{
    json_t *columns = row_object(row);
    json_object_update(result, columns);
    json_decref(columns);
    return WW_OK;
}

static ww_status note_kernels_without_call(store *profile, json_t *result)
{
    int64_t count;
    WW_TRY(store_number(profile, "kernels_without_call", NULL, &count));
    if (count > 0)
        result_note(result,
                    "CUPTI tied %lld of the kernels to no launch call, so they are in no NVTX "
                    "range's GPU time",
                    (long long)count);
    return WW_OK;
}

static ww_status add_ranges(store *profile, bool has_ranges, json_t *result)
{
    result_set(result, "ranges", json_array());
    if (has_ranges) {
        WW_TRY(add_table(profile, "ranges", result));
        WW_TRY(note_kernels_without_call(profile, result));
    }
    if (json_array_remove(result_at(result, "ranges"), MOST_RANGE_NAMES) == 0)
        result_note(result, "only the %d longest NVTX ranges are listed", MOST_RANGE_NAMES);
    int64_t unclosed;
    WW_TRY(store_number(profile, "unclosed_ranges", NULL, &unclosed));
    if (unclosed > 0)
        result_note(result, "%lld NVTX range%s never closed, and not counted", (long long)unclosed,
                    unclosed == 1 ? " was" : "s were");
    return WW_OK;
}

static void note_untimed(json_t *result, const char *table)
{
    const json_t *rows = result_at(result, table);
    long long count = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        count += result_integer_at(json_array_get(rows, i), "untimed_calls");
    if (count > 0)
        result_note(result,
                    "%lld of the %s had not finished when a kernel faulted or the process ended, "
                    "or CUPTI lost their times; they are counted, but have no time",
                    count, table);
}

/* With several runs, such as the ranks of one job, these are means. */
static void add_phases(const timeline *times, json_t *result)
{
    static const struct {
        const char *key;
        phase part;
    } keys[] = {{"startup", PHASE_STARTUP},   {"compile", PHASE_COMPILE},
                {"loading", PHASE_LOADING},   {"allocation", PHASE_ALLOCATION},
                {"copies", PHASE_COPIES},     {"kernels", PHASE_KERNELS},
                {"idle", PHASE_IDLE},         {"exit", PHASE_EXIT},
                {"profiler", PHASE_PROFILER}, {"paused", PHASE_PAUSED}};
    double run_count = (double)times->run_count;
    json_t *phases = json_object();
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        double total_ns = times->phases_ns[keys[i].part];
        if (keys[i].part == PHASE_COPIES)
            total_ns += times->phases_ns[PHASE_COPY_CALLS];
        result_set(phases, keys[i].key, result_figure(total_ns / run_count));
    }
    result_set(result, "wall_ns", result_figure(times->wall_ns / run_count));

    /* With no record at all, the GPU is not known to have been idle. */
    bool has_records = json_array_size(result_at(result, "api")) > 0 ||
                       json_array_size(result_at(result, "devices")) > 0;
    json_object_set(result, "phases_ns", has_records ? phases : json_null());
    json_decref(phases);
    if (!has_records && times->phases_ns[PHASE_PAUSED] > 0)
        result_note(result, "nothing was recorded: with --from-start off, the program must call "
                            "cudaProfilerStart or cuProfilerStart");
    else if (!has_records && json_array_size(result_at(result, "notes")) == 0)
        result_note(result, "nothing was recorded: no process started CUDA, or its environment was "
                            "cleared. `warpwatch devices` shows whether there is a GPU");
}

static ww_status add_tables(store *profile, bool has_ranges, json_t *result)
{
    static const char *const tables[] = {"runs",    "kernels", "copies",   "api",
                                         "streams", "devices", "processes"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        WW_TRY(add_table(profile, tables[i], result));
    json_t *kernels = result_at(result, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++)
        kernel_row_add_names(json_array_get(kernels, i));
    result_set(result, "imbalance", json_null());
    WW_TRY(store_visit(profile, "imbalance", NULL, set_imbalance, result));
    WW_TRY(store_visit(profile, "dropped_records", NULL, add_columns, result));
    WW_TRY(store_visit(profile, "notes", NULL, add_note, result));
    WW_TRY(store_visit(profile, "merge_notes", NULL, add_note, result));
    note_untimed(result, "kernels");
    note_untimed(result, "copies");
    return add_ranges(profile, has_ranges, result);
}

ww_status summary_make(store *profile, json_t **result)
{
    *result = result_create("profile");
    bool has_ranges;
    WW_TRY(totals_make(profile, false, &has_ranges));
    WW_TRY(add_tables(profile, has_ranges, *result));
    timeline times;
    WW_TRY(timeline_measure(profile, result_at(*result, "runs"), &times));
    add_phases(&times, *result);
    return profile_rules_apply(profile, &times, *result);
}
