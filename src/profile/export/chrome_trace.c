/* A profile as a Chrome trace, written as it is read. */
#include "profile/export/chrome_trace.h"

#include "base/demangle.h"
#include "base/file.h"
#include "profile/record/spool_format.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Slices on one track must nest, so work that overlaps on a stream takes further lanes. */
enum { MOST_LANES = 64, FIRST_GPU_TRACK = 100000 };

typedef struct trace_writer {
    store *profile;
    FILE *file;
    int64_t origin_ns;
    size_t event_count;
    json_t *kernel_names; /* by symbol */
    json_t *sites;        /* by id */
    json_t *threads;      /* their tracks, by process and thread */

    int64_t stream[3]; /* the one in hand: process, device and number */
    long long first_track;
    size_t lane_count;
    int64_t lanes_until_ns[MOST_LANES];
} trace_writer;

static void write_string(FILE *file, const char *string)
{
    json_t *value = result_string(string);
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
}

static void write_time(const trace_writer *state, const char *key, int64_t time_ns)
{
    time_ns = time_ns > 0 ? time_ns : 0;
    fprintf(state->file, ",\"%s\":%lld.%03lld", key, (long long)(time_ns / 1000),
            (long long)(time_ns % 1000));
}

/* The caller closes the event. Each row starts with its process. */
static void open_event(trace_writer *state, sqlite3_stmt *row, const char *type, long long track,
                       const char *name)
{
    fprintf(state->file, "%s{\"ph\":\"%s\",\"pid\":%lld,\"tid\":%lld,\"name\":",
            state->event_count++ ? ",\n" : "", type, sqlite3_column_int64(row, 0), track);
    write_string(state->file, name);
}

static void name_track(trace_writer *state, sqlite3_stmt *row, const char *what, long long track,
                       const char *name)
{
    open_event(state, row, "M", track, what);
    fputs(",\"args\":{\"name\":", state->file);
    write_string(state->file, name);
    fputs("}}", state->file);
}

/* The row's start and end follow its process. The caller closes "args" and the event. */
static void open_slice(trace_writer *state, sqlite3_stmt *row, long long track,
                       const char *category, const char *name)
{
    open_event(state, row, "X", track, name);
    write_time(state, "ts", sqlite3_column_int64(row, 1) - state->origin_ns);
    write_time(state, "dur", sqlite3_column_int64(row, 2) - sqlite3_column_int64(row, 1));
    fprintf(state->file, ",\"cat\":\"%s\",\"args\":{", category);
}

/* Closes a slice's "args", and the slice. */
static void close_with_site(trace_writer *state, sqlite3_stmt *row, int site_column)
{
    const json_t *site = json_object_get(state->sites, row_text(row, site_column));
    if (site) {
        fputs(",", state->file);
        json_dumpf(site, state->file, JSON_EMBED | JSON_COMPACT | JSON_ENSURE_ASCII);
    }
    fputs("}}", state->file);
}

static ww_status keep_site(sqlite3_stmt *row, void *sites)
{
    json_t *site = row_object(row);
    json_object_del(site, "id");
    result_set(sites, row_text(row, 0), site);
    return WW_OK;
}

/* The arrow from a call to its work. */
static void write_flow(trace_writer *state, sqlite3_stmt *row, const char *type, long long track)
{
    open_event(state, row, type, track, "launch");
    write_time(state, "ts", sqlite3_column_int64(row, 1) - state->origin_ns);
    fprintf(state->file, ",\"cat\":\"launch\",\"bp\":\"e\",\"id\":%llu}",
            (sqlite3_uint64)sqlite3_column_int64(row, 0) << 32 |
                (sqlite3_uint64)sqlite3_column_int64(row, 3));
}

static ww_status write_process(sqlite3_stmt *row, void *context)
{
    char name[256];
    FORMAT(name, "%s%s%s%.150s (pid %s)", row_is_null(row, 2) ? "" : "rank ", row_text(row, 2),
           row_is_null(row, 2) ? "" : ": ", row_text(row, 3), row_text(row, 1));
    name_track(context, row, "process_name", 0, name);
    return WW_OK;
}

static long long track_of_work(trace_writer *state, sqlite3_stmt *row)
{
    int64_t stream[] = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 4),
                        sqlite3_column_int64(row, 5)};
    if (memcmp(stream, state->stream, sizeof stream) != 0) {
        memcpy(state->stream, stream, sizeof stream);
        state->first_track += MOST_LANES;
        state->lane_count = 0;
    }
    size_t lane = 0;
    while (lane < state->lane_count && lane + 1 < MOST_LANES &&
           state->lanes_until_ns[lane] > sqlite3_column_int64(row, 1))
        lane++;
    long long track = state->first_track + (long long)lane;
    if (lane == state->lane_count) {
        char name[64];
        FORMAT(name, "GPU %s, stream %s", row_text(row, 4), row_text(row, 5));
        name_track(state, row, "thread_name", track, name);
        state->lane_count++;
    }
    state->lanes_until_ns[lane] = sqlite3_column_int64(row, 2);
    return track;
}

static const char *name_of_kernel(trace_writer *state, const char *symbol)
{
    if (!json_object_get(state->kernel_names, symbol)) {
        text name = {0};
        demangle_function_name(symbol, &name);
        json_object_set_new_nocheck(state->kernel_names, symbol, result_string(text_string(&name)));
        text_free(&name);
    }
    return json_string_value(json_object_get(state->kernel_names, symbol));
}

static ww_status write_work(sqlite3_stmt *row, void *context)
{
    trace_writer *state = context;
    long long track = track_of_work(state, row);
    if (row_is_null(row, 7)) {
        open_slice(state, row, track, "kernel", name_of_kernel(state, row_text(row, 6)));
        int sizes[8];
        for (int i = 0; i < (int)COUNT_OF(sizes); i++)
            sizes[i] = sqlite3_column_int(row, 8 + i);
        fprintf(state->file,
                "\"grid\":[%d,%d,%d],\"block\":[%d,%d,%d],\"registers\":%d,\"shared_bytes\":%d",
                sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5], sizes[6], sizes[7]);
    } else {
        open_slice(state, row, track, "copy", row_text(row, 6));
        fprintf(state->file, "\"bytes\":%lld", sqlite3_column_int64(row, 7));
    }
    close_with_site(state, row, 16);
    write_flow(state, row, "f", track);
    return WW_OK;
}

static long long track_of_thread(trace_writer *state, sqlite3_stmt *row)
{
    char key[64];
    FORMAT(key, "%lld thread %lld", sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 4));
    long long track = json_integer_value(json_object_get(state->threads, key));
    if (track == 0) {
        track = FIRST_GPU_TRACK * 10 + (long long)json_object_size(state->threads);
        result_set(state->threads, key, json_integer(track));
        name_track(state, row, "thread_name", track, strchr(key, ' ') + 1);
    }
    return track;
}

static ww_status write_call(sqlite3_stmt *row, void *context)
{
    trace_writer *state = context;
    long long track = track_of_thread(state, row);
    open_slice(state, row, track, "api", row_text(row, 5));
    fprintf(state->file, "\"result\":%d", sqlite3_column_int(row, 6));
    close_with_site(state, row, 8);
    if (sqlite3_column_int(row, 7))
        write_flow(state, row, "s", track);
    return WW_OK;
}

/* Only the default domain's pushed ranges are sure to nest with each other. */
static ww_status write_range(sqlite3_stmt *row, void *context)
{
    trace_writer *state = context;
    long long track = track_of_thread(state, row);
    int kind = sqlite3_column_int(row, 3);
    if (kind == RANGE_MARK || (kind == RANGE_PUSHED && !*row_text(row, 6))) {
        open_slice(state, row, track, "nvtx", row_text(row, 5));
        fputs("}}", state->file);
        return WW_OK;
    }
    size_t id = state->event_count;
    for (int edge = 0; edge < 2; edge++) {
        open_event(state, row, edge ? "e" : "b", track, row_text(row, 5));
        write_time(state, "ts", sqlite3_column_int64(row, 1 + edge) - state->origin_ns);
        fprintf(state->file, ",\"cat\":\"nvtx\",\"id2\":{\"local\":%zu},\"args\":{\"domain\":", id);
        write_string(state->file, row_text(row, 6));
        fputs("}}", state->file);
    }
    return WW_OK;
}

static ww_status write_events(trace_writer *state)
{
    fputs("{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n", state->file);
    WW_TRY(store_number(state->profile, "trace_origin", NULL, &state->origin_ns));
    WW_TRY(store_visit(state->profile, "trace_sites", NULL, keep_site, state->sites));
    WW_TRY(store_visit(state->profile, "trace_processes", NULL, write_process, state));
    WW_TRY(store_visit(state->profile, "trace_ranges", NULL, write_range, state));
    WW_TRY(store_visit(state->profile, "trace_calls", NULL, write_call, state));
    WW_TRY(store_visit(state->profile, "trace_work", NULL, write_work, state));
    fputs("\n]}\n", state->file);
    bool is_written = fflush(state->file) == 0 && !ferror(state->file);
    return is_written ? WW_OK : FAIL(WW_ERROR_FILE, "%s", strerror(errno));
}

static ww_status write_to(const char *path, void *profile)
{
    FILE *file = path ? fopen(path, "ae") : stdout;
    if (!file)
        return FAIL(WW_ERROR_FILE, "%s", strerror(errno));
    trace_writer state = {profile,
                          file,
                          .kernel_names = json_object(),
                          .threads = json_object(),
                          .sites = json_object(),
                          .first_track = FIRST_GPU_TRACK};
    ww_status status = write_events(&state);
    json_decref(state.kernel_names);
    json_decref(state.threads);
    json_decref(state.sites);
    if (path && fclose(file) != 0 && status == WW_OK)
        status = FAIL(WW_ERROR_FILE, "%s", strerror(errno));
    return status;
}

ww_status chrome_trace_write(store *profile, const char *path)
{
    ww_status status = string_equal(path, "-") ? write_to(NULL, profile)
                                               : file_write_with(path, write_to, profile);
    return status == WW_OK ? WW_OK : FAIL(status, "cannot write %s: %s", path, ww_last_error());
}
