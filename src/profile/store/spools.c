/* Reading the agents' spools into a store. */
#include "profile/store/spools.h"

#include "base/secrets.h"
#include "profile/store/cuda_names.h"
#include "profile/store/sites.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

typedef struct record {
    uint64_t kind;
    uint64_t count;
    int64_t values[MOST_VALUES];
    char text[MOST_TEXT_BYTES + 1];
} record;

typedef struct reader {
    store *profile;
    const recording *run;
    int64_t run_id;
    row_batch *batches[ROW_KINDS];
    json_t *sites; /* their ids, by description */
    bool has_own_work;

    /* Of the spool in hand. */
    int64_t process;
    int64_t pid;
    json_t *host;
    json_t *open_ranges;  /* by key */
    json_t *launch_names; /* their ids by correlation, until the kernel's record comes */
    int64_t paused_ns;    /* -1 while recording */
    bool is_incomplete;
    struct {
        char *text;
        int64_t id; /* 0 until a row uses it */
    } names[NAME_SLOTS];
    record current;
} reader;

static const struct {
    const char *table;
    size_t value_count;
    bool is_timed;     /* the first two values are times */
    int name_position; /* -1 for none */
} row_kinds[ROW_KINDS] = {
    [RECORD_KERNEL] = {"kernels", 17, true, 7},
    [RECORD_COPY] = {"copies", 15, true, -1},
    [RECORD_CALL] = {"calls", 6, true, 3},
    [RECORD_SPAN] = {"spans", 3, true, -1},
    [RECORD_ALLOCATION] = {"allocations", 2, false, -1},
    [RECORD_REPEAT] = {"repeats", 3, false, -1},
    [RECORD_FAILED_LAUNCH] = {"failed_launches", 2, false, 1},
    [RECORD_CALL_SITE] = {"call_sites", 2, false, -1},
};

static bool read_number(FILE *spool, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        int byte = getc_unlocked(spool);
        if (byte == EOF)
            return false;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* A process that was killed may have written half a record. */
static bool read_record(FILE *spool, record *found)
{
    uint64_t text_bytes;
    if (!read_number(spool, &found->kind) || !read_number(spool, &found->count) ||
        !read_number(spool, &text_bytes) || found->kind >= RECORD_KINDS ||
        found->count > MOST_VALUES || text_bytes > MOST_TEXT_BYTES)
        return false;
    for (size_t i = 0; i < found->count; i++)
        if (!read_number(spool, (uint64_t *)&found->values[i]))
            return false;
    found->text[text_bytes] = '\0';
    return text_bytes == 0 || fread(found->text, text_bytes, 1, spool) == 1;
}

static const char *name_in(const reader *state, int64_t slot)
{
    const char *name = state->names[(uint64_t)slot % NAME_SLOTS].text;
    return name ? name : "";
}

static ww_status resolve_name(reader *state, bool is_call, int64_t *slot)
{
    int64_t *id = &state->names[(uint64_t)*slot % NAME_SLOTS].id;
    if (*id == 0) {
        const char *name = name_in(state, *slot);
        json_t *stored = result_string(is_call ? cuda_call_plain_name(name).text : name);
        WW_TRY(store_number(state->profile, "add_name", json_pack("{s:o}", "text", stored), id));
    }
    *slot = *id;
    return WW_OK;
}

static void resolve_site(reader *state, int64_t *slot)
{
    int64_t *id = &state->names[(uint64_t)*slot % NAME_SLOTS].id;
    const char *description = name_in(state, *slot);
    if (*id == 0 && !json_object_get(state->sites, description))
        json_object_set_new_nocheck(state->sites, description,
                                    json_integer((json_int_t)json_object_size(state->sites) + 1));
    if (*id == 0)
        *id = json_integer_value(json_object_get(state->sites, description));
    *slot = *id;
}

typedef struct number_key {
    char text[24];
} number_key;

static number_key key_of(int64_t value)
{
    number_key key;
    FORMAT(key.text, "%lld", (long long)value);
    return key;
}

static ww_status keep_launch_name(reader *state, const record *found)
{
    int64_t name = found->values[1];
    WW_TRY(resolve_name(state, false, &name));
    result_set(state->launch_names, key_of(found->values[0]).text, json_integer(name));
    return WW_OK;
}

static void prefer_launch_name(reader *state, int64_t *kernel)
{
    enum { CORRELATION_POSITION = 2, GRAPH_POSITION = 6 };
    if (json_object_size(state->launch_names) == 0 || kernel[GRAPH_POSITION] != 0)
        return;
    number_key key = key_of(kernel[CORRELATION_POSITION]);
    json_t *name = json_object_get(state->launch_names, key.text);
    if (name)
        kernel[row_kinds[RECORD_KERNEL].name_position] = json_integer_value(name);
    json_object_del(state->launch_names, key.text);
}

/* A damaged time may wrap, and is then refused with the totals. */
static int64_t since_1970(const reader *state, int64_t time_ns)
{
    return (int64_t)((uint64_t)state->run->start_ns + (uint64_t)time_ns);
}

static ww_status add_row(reader *state, record_kind kind, const int64_t *values, size_t count)
{
    int64_t row[1 + MOST_VALUES] = {state->process};
    for (size_t i = 0; i < row_kinds[kind].value_count; i++)
        row[1 + i] = i < count ? values[i] : STORE_NULL;
    if (row_kinds[kind].is_timed) {
        bool is_untimed = row[2] == 0 && kind <= RECORD_COPY;
        if (row[2] == 0 && !is_untimed) /* a call that had not returned */
            return WW_OK;
        row[1] = is_untimed ? STORE_NULL : since_1970(state, row[1]);
        row[2] = is_untimed ? STORE_NULL : since_1970(state, row[2]);
    }
    if (row_kinds[kind].name_position >= 0)
        WW_TRY(resolve_name(state, kind == RECORD_CALL, &row[1 + row_kinds[kind].name_position]));
    if (kind == RECORD_CALL_SITE)
        resolve_site(state, &row[2]);
    if (kind == RECORD_KERNEL)
        prefer_launch_name(state, row + 1);
    return batch_add(state->batches[kind], row);
}

static json_t *integer_if(bool is_known, int64_t value)
{
    return is_known ? json_integer(value) : json_null();
}

static ww_status add_note(const reader *state, json_t *sentence)
{
    return store_run(state->profile, "add_note",
                     json_pack("{s:I, s:o, s:o}", "run", (json_int_t)state->run_id, "process",
                               integer_if(state->process, state->process), "text", sentence));
}

static ww_status add_process(reader *state, const record *found)
{
    state->pid = found->values[0];
    bool is_rank = found->values[2] > 1;
    json_t *fields = json_pack(
        "{s:I, s:I, s:o, s:o, s:o}", "run", (json_int_t)state->run_id, "pid",
        (json_int_t)state->pid, "rank", integer_if(is_rank, found->values[1]), "rank_count",
        integer_if(is_rank, found->values[2]), "command", result_string(found->text));
    return store_number(state->profile, "add_process", fields, &state->process);
}

static ww_status add_device(const reader *state, const record *found)
{
    text uuid = {0};
    for (size_t i = DEVICE_NUMBERS; i < found->count; i++)
        text_printf(&uuid, "%02x", (unsigned)found->values[i]);
    json_t *fields =
        json_pack("{s:I, s:I, s:I, s:I, s:o, s:s}", "process", (json_int_t)state->process, "number",
                  (json_int_t)found->values[0], "multiprocessors", (json_int_t)found->values[1],
                  "architecture", (json_int_t)found->values[2], "name", result_string(found->text),
                  "uuid", text_string(&uuid));
    text_free(&uuid);
    return store_run(state->profile, "add_device", fields);
}

static ww_status start_range(reader *state, const record *found)
{
    json_int_t start_ns = since_1970(state, found->values[0]);
    json_t *range = json_pack("{s:I, s:I, s:I, s:I, s:o, s:o}", "process",
                              (json_int_t)state->process, "start_ns", start_ns, "thread",
                              (json_int_t)found->values[1], "kind", (json_int_t)found->values[4],
                              "domain", result_string(name_in(state, found->values[3])), "name",
                              result_string(found->text));
    if (found->values[4] == RANGE_MARK) {
        result_set(range, "end_ns", json_integer(start_ns));
        return store_run(state->profile, "add_range", range);
    }
    result_set(state->open_ranges, key_of(found->values[2]).text, range);
    return WW_OK;
}

/* One that began while recording was paused has no start. */
static ww_status end_range(reader *state, const record *found)
{
    number_key key = key_of(found->values[1]);
    json_t *range = json_incref(json_object_get(state->open_ranges, key.text));
    if (!range)
        return WW_OK;
    json_object_del(state->open_ranges, key.text);
    result_set(range, "end_ns", json_integer(since_1970(state, found->values[0])));
    return store_run(state->profile, "add_range", range);
}

static ww_status set_paused(reader *state, int64_t time_ns, bool is_paused)
{
    int64_t span[] = {state->paused_ns, time_ns, SPAN_PAUSED};
    state->paused_ns = is_paused ? time_ns : -1;
    return span[0] < 0 ? WW_OK : add_row(state, RECORD_SPAN, span, COUNT_OF(span));
}

static ww_status add_own_work(reader *state, const record *found)
{
    state->has_own_work = true;
    return store_run(state->profile, "add_own_work",
                     json_pack("{s:I, s:I, s:I, s:I}", "process", (json_int_t)state->process,
                               "start_ns", (json_int_t)since_1970(state, found->values[0]),
                               "end_ns", (json_int_t)since_1970(state, found->values[1]), "thread",
                               (json_int_t)found->values[2]));
}

static ww_status set_name(reader *state, const record *found)
{
    size_t slot = (uint64_t)found->values[0] % NAME_SLOTS;
    free(state->names[slot].text);
    state->names[slot].text = strdup(found->text);
    state->names[slot].id = 0;
    return state->names[slot].text ? WW_OK : FAIL_MEMORY();
}

static ww_status take_record(reader *state, const record *found)
{
    switch ((record_kind)found->kind) {
    case RECORD_PROCESS:
        return add_process(state, found);
    case RECORD_HOST:
        json_decref(state->host);
        state->host = result_string(found->text);
        return WW_OK;
    case RECORD_NAME:
        return set_name(state, found);
    case RECORD_LAUNCH_NAME:
        return keep_launch_name(state, found);
    case RECORD_DEVICE:
        return add_device(state, found);
    case RECORD_RANGE_START:
        return start_range(state, found);
    case RECORD_RANGE_END:
        return end_range(state, found);
    case RECORD_PAUSE:
        return set_paused(state, found->values[0], found->values[1]);
    case RECORD_OWN_WORK:
        return add_own_work(state, found);
    case RECORD_NOTE:
        state->is_incomplete |= found->values[0] != 0;
        return add_note(state, result_string(found->text));
    default:
        return add_row(state, (record_kind)found->kind, found->values, found->count);
    }
}

static ww_status note_losses(const reader *state, const spool_header *header)
{
    if (header->write_error)
        WW_TRY(add_note(state, result_printf("its records could not be written in %s (%s), so the "
                                             "last %lld are missing; TMPDIR chooses another place",
                                             state->run->folder, strerror((int)header->write_error),
                                             (long long)header->lost_records)));
    else if (header->lost_records > 0)
        WW_TRY(add_note(state, result_printf("%lld records were dropped for lack of buffer space",
                                             (long long)header->lost_records)));
    if (header->ending != SPOOL_OPEN)
        return WW_OK;
    if (!header->has_cuda)
        return add_note(
            state,
            result_printf("it did not exit normally, so its last NVTX ranges may be missing"));
    if (kill((pid_t)state->pid, 0) == 0)
        return add_note(state, result_printf("it was still running when the program ended, so its "
                                             "later records are missing"));
    return add_note(state, result_printf("it ended abruptly (a signal, _exit or exec), so the "
                                         "records of its last moments may be missing"));
}

static ww_status finish_process(reader *state, const spool_header *header)
{
    const char *key;
    json_t *range;
    json_object_foreach(state->open_ranges, key, range)
    {
        WW_TRY(store_run(state->profile, "add_range", json_incref(range)));
    }
    WW_TRY(set_paused(state, state->run->wall_ns, false));
    WW_TRY(note_losses(state, header));
    bool is_counted = header->ending != SPOOL_OPEN && !state->is_incomplete;
    return store_run(state->profile, "finish_process",
                     json_pack("{s:I, s:O?, s:o}", "process", (json_int_t)state->process, "host",
                               state->host, "dropped",
                               integer_if(is_counted, header->lost_records)));
}

static ww_status read_spool(reader *state, FILE *spool, const char *name, spool_header *header)
{
    record *found = &state->current;
    if (fread(header, sizeof *header, 1, spool) == 1)
        while (read_record(spool, found))
            WW_TRY(take_record(state, found));
    if (state->process)
        return finish_process(state, header);

    /* A spool's name starts with its process id. */
    found->values[0] = strtol(name, NULL, 10);
    found->values[2] = 0;
    found->text[0] = '\0';
    WW_TRY(add_process(state, found));
    return add_note(state, result_printf("nothing could be written in %s (%s); TMPDIR chooses "
                                         "another place",
                                         state->run->folder,
                                         header->write_error ? strerror((int)header->write_error)
                                                             : "its disk is probably full"));
}

static ww_status load_spool(reader *state, const char *name, bool *has_timed_out)
{
    char path[PATH_MAX];
    FORMAT(path, "%s/%s", state->run->folder, name);
    FILE *spool = fopen(path, "rbe");
    if (!spool)
        return FAIL(WW_ERROR_FILE, "cannot read %s: %s", path, strerror(errno));
    state->process = 0;
    state->host = NULL;
    state->open_ranges = json_object();
    state->launch_names = json_object();
    state->paused_ns = -1;
    state->is_incomplete = false;
    spool_header header = {0};
    ww_status status = read_spool(state, spool, name, &header);
    *has_timed_out |= header.ending == SPOOL_TIMED_OUT;

    for (size_t slot = 0; slot < NAME_SLOTS; slot++)
        free(state->names[slot].text);
    memset(state->names, 0, sizeof state->names);
    json_decref(state->open_ranges);
    json_decref(state->launch_names);
    json_decref(state->host);
    fclose(spool);
    return status;
}

static int is_spool(const struct dirent *entry)
{
    return entry->d_name[0] != '.' && !string_equal(entry->d_name, CAPTURES_FOLDER);
}

static ww_status load_folder(reader *state, bool *has_timed_out)
{
    if (state->run->problem[0])
        return add_note(state, result_printf("nothing was recorded: %s", state->run->problem));
    struct dirent **entries;
    int count = scandir(state->run->folder, &entries, is_spool, versionsort);
    if (count < 0)
        return add_note(state, result_printf("nothing was recorded: %s was removed while the "
                                             "program ran",
                                             state->run->folder));
    ww_status status = WW_OK;
    if (count == 0 && state->run->missing_agent[0])
        status =
            FAIL(WW_ERROR_DEVICE,
                 "the profiler's agent is not at %s\n"
                 "  it is built where the headers of CUPTI and NVTX are found (see CUDA_HOME)\n"
                 "  without it, only a program from `warpwatch nvcc` is recorded",
                 state->run->missing_agent);
    for (int i = 0; i < count; i++) {
        if (status == WW_OK)
            status = load_spool(state, entries[i]->d_name, has_timed_out);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static ww_status add_run(reader *state)
{
    const recording *run = state->run;
    text command = {0};
    secrets_mask_words(run->arguments, &command);
    json_t *fields = json_pack(
        "{s:o, s:I, s:I, s:o, s:o}", "command", result_string(text_string(&command)), "start_ns",
        (json_int_t)run->start_ns, "end_ns", (json_int_t)run->start_ns + run->wall_ns,
        "exit_status", integer_if(WIFEXITED(run->ending), WEXITSTATUS(run->ending)), "signal",
        integer_if(WIFSIGNALED(run->ending), WTERMSIG(run->ending)));
    text_free(&command);
    return store_number(state->profile, "add_run", fields, &state->run_id);
}

static ww_status load_all(reader *state, bool *has_timed_out)
{
    WW_TRY(store_run(state->profile, "begin", NULL));
    for (size_t kind = 0; kind < ROW_KINDS; kind++)
        WW_TRY(batch_open(state->profile, row_kinds[kind].table, 1 + row_kinds[kind].value_count,
                          &state->batches[kind]));
    WW_TRY(add_run(state));
    WW_TRY(load_folder(state, has_timed_out));
    for (size_t kind = 0; kind < ROW_KINDS; kind++)
        WW_TRY(batch_flush(state->batches[kind]));
    if (state->has_own_work)
        WW_TRY(store_run(state->profile, "remove_own_work", NULL));
    WW_TRY(sites_resolve(state->profile, state->sites, state->run_id, state->run->start_ns));
    return store_run(state->profile, "commit", NULL);
}

ww_status spools_load(store *profile, const recording *run, bool *has_timed_out)
{
    reader *state = calloc(1, sizeof *state);
    if (!state)
        return FAIL_MEMORY();
    state->profile = profile;
    state->run = run;
    state->sites = json_object();
    ww_status status = load_all(state, has_timed_out);
    for (size_t kind = 0; kind < ROW_KINDS; kind++)
        batch_close(state->batches[kind]);
    json_decref(state->sites);
    free(state);
    return status;
}
