/* The totals that every report reads. Calls outnumber all other records, so theirs are gathered
 * here, in a small cache in front of the table. */
#include "profile/store/totals.h"

#include <stdlib.h>

enum { SLOTS = 4096 };

typedef struct call_total {
    json_int_t process;
    json_int_t name;
    json_int_t result;
    json_int_t calls;
    json_int_t total_ns;
    json_int_t min_ns;
    json_int_t max_ns;
    json_int_t first_ns;
    json_int_t last_ns;
} call_total;

typedef struct gathering {
    store *profile;
    call_total slots[SLOTS];
} gathering;

static ww_status fail_impossible_times(void)
{
    return FAIL(WW_ERROR_FILE, "the profile is damaged: its records have impossible times");
}

static ww_status write_back(store *profile, const call_total *total)
{
    if (total->calls == 0)
        return WW_OK;
    return store_run(profile, "add_call_total",
                     json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I, s:I}", "process",
                               total->process, "name", total->name, "result", total->result,
                               "calls", total->calls, "total_ns", total->total_ns, "min_ns",
                               total->min_ns, "max_ns", total->max_ns, "first_ns", total->first_ns,
                               "last_ns", total->last_ns));
}

static ww_status add_call(sqlite3_stmt *row, void *context)
{
    gathering *state = context;
    json_int_t process = sqlite3_column_int64(row, 0);
    json_int_t name = sqlite3_column_int64(row, 1);
    json_int_t result = sqlite3_column_int64(row, 2);
    json_int_t start_ns = sqlite3_column_int64(row, 3);
    json_int_t duration_ns = sqlite3_column_int64(row, 4) - start_ns;
    call_total *total = &state->slots[((uint64_t)name + 1021 * (uint64_t)result) % SLOTS];
    if (!total->calls || total->process != process || total->name != name ||
        total->result != result) {
        WW_TRY(write_back(state->profile, total));
        *total = (call_total){process, name, result, .min_ns = duration_ns, .first_ns = start_ns};
    }
    total->calls++;
    if (__builtin_add_overflow(total->total_ns, duration_ns, &total->total_ns))
        return fail_impossible_times();
    total->min_ns = duration_ns < total->min_ns ? duration_ns : total->min_ns;
    total->max_ns = duration_ns > total->max_ns ? duration_ns : total->max_ns;
    total->last_ns = start_ns;
    return WW_OK;
}

static ww_status total_calls(store *profile)
{
    gathering *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->profile = profile;
    ww_status status = store_visit(profile, "calls_for_totals", NULL, add_call, state);
    for (size_t slot = 0; status == WW_OK && slot < SLOTS; slot++)
        status = write_back(profile, &state->slots[slot]);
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
    WW_TRY(total_calls(profile));
    WW_TRY(store_number(profile, "has_ranges", NULL, &has_any));
    *has_ranges = has_any;
    if (!has_any)
        return WW_OK;
    return store_run(profile, "make_range_totals", json_pack("{s:i}", "by_name", by_name));
}
