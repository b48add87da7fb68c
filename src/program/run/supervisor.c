/* Running a program in the sandbox, and ending it at its limits. */
#include "program/run/supervisor.h"

#include "base/shared_memory.h"
#include "base/units.h"
#include "program/run/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <warpwatch/stream.h>

enum {
    STREAMS = 2,
    SHOWN_BYTES = 1 << 20,
    KEPT_BYTES = 64 << 10,
    LAST_BYTES = 2 << 10,
    MOST_PROCESSES = 256,
    MOST_INPUT_READS = 10000,
    TICK_MS = 20
};

static const double memory_share = 0.8;
static const double most_disk_bytes = 4.0 * (1 << 30);
static const double straggler_s = 1; /* for the other processes, once the first has gone */
static const double progress_period_s = 1;
static const double first_logged_progress_s = 3;
static const double logged_progress_period_s = 10;

typedef struct session {
    const supervision *settings;
    program_ending *ended;
    overlay files;
    tracer following;
    struct pollfd streams[STREAMS];
    int64_t start_ns;
    double memory_limit_bytes;
    double next_tick_s, next_disk_s, next_progress_s, exit_s;
    int last_shown_at;
    bool is_in_line; /* what was shown last did not end one */
    text last;       /* the end of the output, once there is more than is kept */
} session;

static double elapsed_s(const session *running)
{
    return (double)(ww_host_time_ns() - running->start_ns) / 1e9;
}

static void show(session *running, int descriptor, const char *bytes, size_t size)
{
    if (running->settings->is_quiet || size == 0)
        return;
    if (running->settings->progress)
        running->settings->progress(NULL);
    file_write_descriptor(descriptor, bytes, size);
    running->last_shown_at = descriptor;
    running->is_in_line = bytes[size - 1] != '\n';
}

static size_t room_in(size_t limit_bytes, uint64_t used_bytes, size_t wanted_bytes)
{
    return used_bytes < limit_bytes ? smaller(wanted_bytes, limit_bytes - used_bytes) : 0;
}

static void take_output(session *running, int descriptor, const char *bytes, size_t size)
{
    program_ending *ended = running->ended;
    size_t kept = room_in(KEPT_BYTES, ended->output_bytes, size);
    show(running, descriptor, bytes, room_in(SHOWN_BYTES, ended->output_bytes, size));
    text_append(&ended->output, bytes, kept);
    ended->output_bytes += size;

    text *last = &running->last;
    text_append(last, bytes + kept, size - kept);
    if (last->size > LAST_BYTES) {
        memmove(last->data, last->data + last->size - LAST_BYTES, LAST_BYTES + 1);
        last->size = LAST_BYTES;
    }
}

/* Returns whether there was any. */
static bool pass_output(session *running, int wait_ms)
{
    if (poll(running->streams, STREAMS, wait_ms) <= 0)
        return false;
    const int shown_at[STREAMS] = {running->settings->output, running->settings->errors};
    for (size_t i = 0; i < STREAMS; i++) {
        char bytes[KEPT_BYTES];
        struct pollfd *stream = &running->streams[i];
        ssize_t size = stream->revents ? read(stream->fd, bytes, sizeof bytes) : 0;
        if (size > 0)
            take_output(running, shown_at[i], bytes, (size_t)size);
    }
    return true;
}

static void finish_output(session *running)
{
    program_ending *ended = running->ended;
    text ending = {0};
    text_printf(&ending, "\n[... the program printed %s, which ended with]\n",
                units_bytes((double)ended->output_bytes).text);
    text_append(&ending, running->last.data, running->last.size);
    if (ended->output_bytes > KEPT_BYTES)
        text_append(&ended->output, ending.data, ending.size);
    if (ended->output_bytes > SHOWN_BYTES)
        show(running, running->settings->output, ending.data, ending.size);
    if (running->is_in_line)
        show(running, running->last_shown_at, "\n", 1);
    if (ended->output_bytes > 0 && running->settings->output == STDOUT_FILENO)
        show(running, STDOUT_FILENO, "\n", 1);
    text_free(&ending);
}

static double read_kibibytes(const text *status, const char *label)
{
    const char *line = strstr(text_string(status), label);
    return line ? strtod(line + strlen(label), NULL) * 1024 : 0;
}

/* The host and the device map the same memory, which must count once. */
static double measure_memory_bytes(const tracer *following, size_t *process_count)
{
    double private_bytes = 0, shared_bytes = 0;
    FOR_EACH (const traced_thread, each, following->threads) {
        char path[64];
        text status = {0};
        *process_count += each->is_process;
        if (each->is_process && FORMAT(path, "/proc/%d/status", each->id))
            file_read(path, KEPT_BYTES, &status);
        private_bytes += read_kibibytes(&status, "RssAnon:");
        shared_bytes = fmax(shared_bytes, read_kibibytes(&status, "RssShmem:"));
        text_free(&status);
    }
    return private_bytes + shared_bytes;
}

static void stop(session *running, ending_kind kind, double limit)
{
    if (!running->following.has_exited && !running->following.is_ending) {
        running->ended->kind = kind;
        running->ended->limit = limit;
    }
    tracer_end_all(&running->following);
}

/* A large tree is measured less often. */
static bool is_disk_full(session *running)
{
    double start_s = elapsed_s(running);
    if (!running->files.has_changes || start_s < running->next_disk_s)
        return false;
    bool is_full = overlay_size_bytes(&running->files) > running->files.limit_bytes;
    running->next_disk_s = start_s + 10 * (elapsed_s(running) - start_s);
    return is_full;
}

static void apply_limits(session *running, double now_s)
{
    const tracer *following = &running->following;
    size_t process_count = 0;
    double memory_bytes = measure_memory_bytes(following, &process_count);
    if (!following->has_exited)
        running->exit_s = now_s;
    if (now_s > running->exit_s + straggler_s)
        stop(running, ENDED_BY_EXIT, 0);
    else if (now_s > running->settings->time_limit_s)
        stop(running, ENDED_AT_TIME_LIMIT, running->settings->time_limit_s);
    else if (process_count > MOST_PROCESSES)
        stop(running, ENDED_AT_PROCESS_LIMIT, MOST_PROCESSES);
    else if (memory_bytes > running->memory_limit_bytes)
        stop(running, ENDED_AT_MEMORY_LIMIT, running->memory_limit_bytes);
    else if (following->input_reads > MOST_INPUT_READS)
        stop(running, ENDED_AT_INPUT, 0);
    else if (is_disk_full(running))
        stop(running, ENDED_AT_DISK_LIMIT, (double)running->files.limit_bytes);
}

/* A log, such as a notebook's or CI's, cannot take a line back, so it gets few. */
static void show_progress(session *running, double now_s, const text *activity)
{
    if (now_s < running->next_progress_s || running->is_in_line || !running->settings->progress)
        return;
    char line[128];
    FORMAT(line, "%s, %.0f s", activity->size ? activity->data : "running main()", now_s);
    if (isatty(running->settings->errors)) {
        running->settings->progress(line);
        running->next_progress_s = now_s + progress_period_s;
    } else if (now_s >= first_logged_progress_s) {
        dprintf(running->settings->errors, "warpwatch: %s\n", line);
        running->next_progress_s = now_s + logged_progress_period_s;
    }
}

static void tick(session *running, double now_s)
{
    const supervision *settings = running->settings;
    text activity = {0};
    bool goes_on = !settings->watch || settings->watch(settings->context, &activity);
    show_progress(running, now_s, &activity);
    text_free(&activity);
    pthread_mutex_lock(&running->following.lock);
    if (goes_on)
        apply_limits(running, now_s);
    else
        stop(running, ENDED_BY_WATCH, 0);
    pthread_mutex_unlock(&running->following.lock);
    running->next_tick_s = now_s + TICK_MS / 1e3;
}

/* This process keeps the pipes' other ends open, so they never report an end. */
static void attend(session *running)
{
    for (bool is_finished = false; !is_finished;) {
        pass_output(running, TICK_MS / 4);
        if (elapsed_s(running) >= running->next_tick_s)
            tick(running, elapsed_s(running));
        pthread_mutex_lock(&running->following.lock);
        is_finished = running->following.is_finished;
        pthread_mutex_unlock(&running->following.lock);
    }
    while (pass_output(running, 0))
        continue;
    running->ended->elapsed_s = elapsed_s(running);
    finish_output(running);
}

static bool names_same_variable(const char *first, const char *second)
{
    return strncmp(first, second, strcspn(first, "=") + 1) == 0;
}

static void list_environment(const char *const *added, string_list *environment)
{
    string_list_extend(environment, added);
    /* The leak checker of a sanitized device process would need to be its tracer. */
    string_list_add(environment, "LSAN_OPTIONS=detect_leaks=0");
    size_t added_count = environment->count;
    for (char **each = environ; *each; each++) {
        bool is_replaced = false;
        for (size_t i = 0; i < added_count; i++)
            is_replaced |= names_same_variable(environment->items[i], *each);
        if (!is_replaced)
            string_list_add(environment, "%s", *each);
    }
}

/* Where both are shown in one place, one pipe keeps their order. */
static ww_status open_streams(session *running)
{
    int *ends = running->following.streams;
    char paths[STREAMS][32];
    FORMAT(paths[0], "/proc/self/fd/%d", running->settings->output);
    FORMAT(paths[1], "/proc/self/fd/%d", running->settings->errors);
    bool is_one = running->settings->is_quiet || file_is_same(paths[0], paths[1]);
    ends[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (int i = 0; i < (is_one ? 1 : STREAMS); i++) {
        int line[2];
        if (pipe2(line, O_CLOEXEC) != 0)
            break;
        running->streams[i] = (struct pollfd){.fd = line[0], .events = POLLIN};
        ends[STDOUT_FILENO + i] = line[1];
    }
    if (is_one)
        ends[STDERR_FILENO] = fcntl(ends[STDOUT_FILENO], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (ends[STDIN_FILENO] < 0 || ends[STDOUT_FILENO] < 0 || ends[STDERR_FILENO] < 0)
        return FAIL(WW_ERROR_FILE, "cannot open the program's streams: %s", strerror(errno));
    return WW_OK;
}

static ww_status run(session *running, string_list *environment)
{
    const supervision *settings = running->settings;
    program_ending *ended = running->ended;
    WW_TRY(file_make_scratch(ended->scratch));
    WW_TRY(overlay_create(ended->scratch, settings->open_folder, &running->files));
    struct statvfs disk;
    double free_bytes = statvfs(ended->scratch, &disk) == 0
                            ? (double)disk.f_bavail * (double)disk.f_frsize
                            : INFINITY;
    running->files.limit_bytes = (uint64_t)fmin(most_disk_bytes, free_bytes / 2);
    running->memory_limit_bytes = memory_share * (double)host_memory_available_bytes();
    if (settings->disk_limit_bytes > 0)
        running->files.limit_bytes = (uint64_t)settings->disk_limit_bytes;
    if (settings->memory_limit_bytes > 0)
        running->memory_limit_bytes = settings->memory_limit_bytes;
    list_environment(settings->environment, environment);
    WW_TRY(string_list_status(environment));
    running->following.environment = string_list_view(environment);
    WW_TRY(open_streams(running));

    running->start_ns = ww_host_time_ns();
    WW_TRY(tracer_start(&running->following));
    attend(running);
    ended->has_changed_files = running->files.has_changes;
    overlay_list_changes(&running->files, &ended->written, &ended->removed);
    return tracer_finish(&running->following);
}

ww_status supervise(const supervision *settings, program_ending *ended)
{
    *ended = (program_ending){0};
    session running = {.settings = settings,
                       .ended = ended,
                       .streams = {{.fd = -1}, {.fd = -1}},
                       .next_progress_s = progress_period_s};
    running.following = (tracer){.executable = settings->executable,
                                 .arguments = settings->arguments,
                                 .device_program = settings->device_program,
                                 .device_command = settings->device_command,
                                 .streams = {-1, -1, -1},
                                 .inherited = settings->descriptor,
                                 .files = &running.files,
                                 .ended = ended};
    string_list environment = {0};
    ww_status status = run(&running, &environment);
    for (size_t i = 0; i < COUNT_OF(running.following.streams); i++)
        close(running.following.streams[i]);
    for (size_t i = 0; i < STREAMS; i++)
        close(running.streams[i].fd);
    string_list_free(&environment);
    text_free(&running.last);
    overlay_free(&running.files);
    return status;
}
