/* The totals that every report reads. Calls and kernels outnumber all other records, so theirs are
 * gathered here, in small caches in front of the tables. */
#include "profile/store/totals.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 4096, KERNEL_KEYS = 5, PHASE_CALL_COLUMNS = 5 };

static const int64_t most_time_ns = 4500000000000000000;

typedef struct tally {
    json_int_t count;
    json_int_t min;
    json_int_t max;
} tally;

typedef struct call_total {
    json_int_t process;
    json_int_t name;
    json_int_t result;
    int64_t event_kind; /* 0 if it begins no phase */
    tally times_ns;
    json_int_t total_ns;
    json_int_t first_ns;
    json_int_t last_ns;
} call_total;

typedef struct kernel_total {
    json_int_t key[KERNEL_KEYS];
    tally blocks;
    tally times_ns;
    json_int_t total_ns;
    json_int_t graph_calls;
} kernel_total;

typedef struct gathering {
    store *profile;
    row_batch *phase_calls;
    call_total calls[SLOTS];
    kernel_total kernels[SLOTS];
} gathering;

static ww_status fail_impossible_times(void)
{
    return FAIL(WW_ERROR_FILE, "the profile is damaged: its records have impossible times");
}

static void count_value(tally *values, json_int_t value)
{
    values->min = values->count == 0 || value < values->min ? value : values->min;
    values->max = values->count == 0 || value > values->max ? value : values->max;
    values->count++;
}

static ww_status count_time(tally *times_ns, json_int_t *total_ns, json_int_t duration_ns)
{
    count_value(times_ns, duration_ns);
    return __builtin_add_overflow(*total_ns, duration_ns, total_ns) ? fail_impossible_times()
                                                                    : WW_OK;
}

static ww_status write_call_total(store *profile, const call_total *total)
{
    const tally *times = &total->times_ns;
    if (times->count == 0)
        return WW_OK;
    return store_run(profile, "add_call_total",
                     json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "process",
                               total->process, "name", total->name, "result", total->result,
                               "calls", times->count, "total_ns", total->total_ns, "min_ns",
                               times->min, "max_ns", times->max, "first_ns", total->first_ns,
                               "last_ns", total->last_ns));
}

static bool is_possible_time(int64_t time_ns)
{
    return -most_time_ns <= time_ns && time_ns <= most_time_ns;
}

static ww_status add_call(sqlite3_stmt *row, void *context)
{
    gathering *state = context;
    json_int_t process = sqlite3_column_int64(row, 0);
    json_int_t name = sqlite3_column_int64(row, 1);
    json_int_t result = sqlite3_column_int64(row, 2);
    json_int_t start_ns = sqlite3_column_int64(row, 3);
    json_int_t end_ns = sqlite3_column_int64(row, 4);
    if (!is_possible_time(start_ns) || !is_possible_time(end_ns))
        return fail_impossible_times();
    call_total *total = &state->calls[((uint64_t)name + 1021 * (uint64_t)result) % SLOTS];
    if (!total->times_ns.count || total->process != process || total->name != name ||
        total->result != result) {
        WW_TRY(write_call_total(state->profile, total));
        *total = (call_total){process, name, result, .first_ns = start_ns};
        WW_TRY(store_number(state->profile, "event_kind_of_call", json_pack("{s:I}", "name", name),
                            &total->event_kind));
    }
    total->last_ns = start_ns;
    if (total->event_kind)
        WW_TRY(batch_add(state->phase_calls,
                         (int64_t[PHASE_CALL_COLUMNS]){process, sqlite3_column_int64(row, 5),
                                                       total->event_kind, start_ns, end_ns}));
    return count_time(&total->times_ns, &total->total_ns, end_ns - start_ns);
}

static ww_status write_kernel_total(store *profile, const kernel_total *total)
{
    const json_int_t *key = total->key;
    if (total->blocks.count == 0)
        return WW_OK;
    return store_run(profile, "add_kernel_total",
                     json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I}",
                               "process", key[0], "name", key[1], "threads", key[2], "device",
                               key[3], "stream", key[4], "calls", total->blocks.count, "min_blocks",
                               total->blocks.min, "max_blocks", total->blocks.max, "timed",
                               total->times_ns.count, "min_ns", total->times_ns.min, "max_ns",
                               total->times_ns.max, "total_ns", total->total_ns, "graph_calls",
                               total->graph_calls));
}

static ww_status add_kernel(sqlite3_stmt *row, void *context)
{
    enum { DURATION = KERNEL_KEYS, GRAPH, BLOCKS };
    gathering *state = context;
    json_int_t key[KERNEL_KEYS];
    uint64_t hash = 0;
    for (int i = 0; i < KERNEL_KEYS; i++) {
        key[i] = sqlite3_column_int64(row, i);
        hash = hash * 1021 + (uint64_t)key[i];
    }
    kernel_total *total = &state->kernels[hash % SLOTS];
    if (memcmp(total->key, key, sizeof key) != 0) {
        WW_TRY(write_kernel_total(state->profile, total));
        *total = (kernel_total){0};
        memcpy(total->key, key, sizeof key);
    }
    count_value(&total->blocks, sqlite3_column_int64(row, BLOCKS));
    total->graph_calls += sqlite3_column_int64(row, GRAPH) != 0;
    if (sqlite3_column_type(row, DURATION) == SQLITE_NULL)
        return WW_OK;
    return count_time(&total->times_ns, &total->total_ns, sqlite3_column_int64(row, DURATION));
}

static ww_status gather(gathering *state)
{
    store *profile = state->profile;
    WW_TRY(batch_open(profile, "phase_calls", PHASE_CALL_COLUMNS, &state->phase_calls));
    WW_TRY(store_visit(profile, "calls_for_totals", NULL, add_call, state));
    WW_TRY(store_visit(profile, "kernels_for_totals", NULL, add_kernel, state));
    for (size_t slot = 0; slot < SLOTS; slot++) {
        WW_TRY(write_call_total(profile, &state->calls[slot]));
        WW_TRY(write_kernel_total(profile, &state->kernels[slot]));
    }
    return batch_flush(state->phase_calls);
}

static ww_status gather_totals(store *profile)
{
    gathering *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->profile = profile;
    ww_status status = gather(state);
    batch_close(state->phase_calls);
    free(state);
    return status;
}

ww_status totals_make(store *profile, bool by_name, bool *has_ranges)
{
    int64_t has_any;
    WW_TRY(store_number(profile, "has_impossible_times", NULL, &has_any));
    if (has_any)
        return fail_impossible_times();
    WW_TRY(store_run(profile, "make_totals", NULL));
    WW_TRY(gather_totals(profile));
    WW_TRY(store_number(profile, "has_ranges", NULL, &has_any));
    *has_ranges = has_any;
    if (!has_any)
        return WW_OK;
    return store_run(profile, "make_range_totals", json_pack("{s:i}", "by_name", by_name));
}
