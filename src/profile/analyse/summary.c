/* The result of `warpwatch profile`. */
#include "profile/analyse/summary.h"

#include "profile/analyse/rules.h"
#include "profile/store/totals.h"

enum { MOST_ROWS = 1000 };

static ww_status add_table(store *profile, const char *name, json_t *result)
{
    result_set(result, name, json_array());
    return store_rows(profile, name, json_pack("{s:i}", "limit", MOST_ROWS + 1),
                      result_at(result, name));
}

static ww_status add_note(sqlite3_stmt *row, void *findings)
{
    findings_note(findings, "%s", row_text(row, 0));
    return WW_OK;
}

static ww_status set_imbalance(sqlite3_stmt *row, void *result)
{
    result_set(result, "imbalance", row_object(row));
    return WW_OK;
}

static ww_status add_tables(store *profile, json_t *result)
{
    static const char *const tables[] = {"runs",    "kernels", "copies",   "api",
                                         "streams", "devices", "processes"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        WW_TRY(add_table(profile, tables[i], result));
    result_set(result, "imbalance", json_null());
    WW_TRY(store_visit(profile, "imbalance", NULL, set_imbalance, result));
    return store_columns(profile, "dropped_records", NULL, result);
}

static ww_status add_ranges(store *profile, bool has_ranges, json_t *result, finding_list *findings)
{
    result_set(result, "ranges", json_array());
    if (has_ranges) {
        WW_TRY(add_table(profile, "ranges", result));
        WW_TRY(store_visit(profile, "kernels_without_call", NULL, add_note, findings));
    }
    if (json_array_remove(result_at(result, "ranges"), MOST_ROWS) == 0)
        findings_note(findings, "only the %d longest NVTX ranges are listed", MOST_ROWS);
    return store_visit(profile, "unclosed_ranges", NULL, add_note, findings);
}

/* With several runs, such as the ranks of one job, these are means. */
static void add_phases(const profile_phases *times, json_t *result)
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
    result_set(result, "phases_ns", phases);
}

/* With no record at all, the GPU is not known to have been idle. */
static void withdraw_phases(const profile_phases *times, json_t *result, finding_list *findings)
{
    result_set(result, "phases_ns", json_null());
    if (times->phases_ns[PHASE_PAUSED] > 0)
        findings_note(findings,
                      "nothing was recorded: with --from-start off, the program must call "
                      "cudaProfilerStart or cuProfilerStart");
    else if (findings->notes.count == 0)
        findings_note(findings,
                      "nothing was recorded: no process started CUDA, or its environment was "
                      "cleared. `warpwatch devices` shows whether there is a GPU");
}

ww_status summary_make(store *profile, json_t *result, finding_list *findings)
{
    bool has_ranges;
    WW_TRY(totals_make(profile, false, &has_ranges));
    WW_TRY(add_tables(profile, result));
    WW_TRY(store_visit(profile, "notes", NULL, add_note, findings));
    WW_TRY(add_ranges(profile, has_ranges, result, findings));
    profile_phases times;
    WW_TRY(phases_measure(profile, &times));
    add_phases(&times, result);
    WW_TRY(add_table(profile, "sites", result));
    if (json_array_remove(result_at(result, "sites"), MOST_ROWS) == 0)
        findings_note(findings, "only the %d costliest call sites are listed", MOST_ROWS);
    int64_t has_records;
    WW_TRY(store_number(profile, "has_records", NULL, &has_records));
    if (!has_records)
        withdraw_phases(&times, result, findings);
    return profile_rules_apply(profile, &times, findings);
}
