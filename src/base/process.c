/* Child processes, always spawned from an argument list. */
#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNELS = 4, OUTPUT_LIMIT_BYTES = 256 << 20 };

static _Atomic pid_t children[MOST_CHILDREN];
static atomic_bool is_ending;

static void replace_child(pid_t old, pid_t new)
{
    for (size_t i = 0; i < MOST_CHILDREN; i++) {
        pid_t expected = old;
        if (atomic_compare_exchange_strong(&children[i], &expected, new))
            return;
    }
}

/* SIGTERM, because a compiler then removes its temporary files. */
static void signal_end(pid_t child)
{
    kill(-child, SIGTERM);
    kill(-child, SIGCONT);
}

static _Thread_local process_family *own_family;

void process_family_join(process_family *family)
{
    own_family = family;
}

process_family *process_family_of_thread(void)
{
    return own_family;
}

static void replace_member(pid_t old, pid_t new)
{
    pthread_mutex_lock(&own_family->lock);
    size_t place = 0;
    while (place < MOST_CHILDREN && own_family->members[place] != old)
        place++;
    if (place < MOST_CHILDREN)
        own_family->members[place] = new;
    if (new != 0 && own_family->is_stopped)
        signal_end(new);
    pthread_mutex_unlock(&own_family->lock);
}

void process_family_stop(process_family *family)
{
    pthread_mutex_lock(&family->lock);
    family->is_stopped = true;
    for (size_t i = 0; i < MOST_CHILDREN; i++)
        if (family->members[i] != 0)
            signal_end(family->members[i]);
    pthread_mutex_unlock(&family->lock);
}

ww_status process_check_not_stopped(void)
{
    /* Another thread is ending this process. Its children's deaths are no results to record. */
    while (is_ending)
        pause();
    if (!own_family)
        return WW_OK;
    pthread_mutex_lock(&own_family->lock);
    bool is_stopped = own_family->is_stopped;
    pthread_mutex_unlock(&own_family->lock);
    return is_stopped ? FAIL(WW_ERROR_STOPPED, "the job was stopped") : WW_OK;
}

static bool wait_for(pid_t child, int *ending)
{
    /* It leaves the family while its number cannot yet be another process's. */
    if (own_family) {
        siginfo_t ignored;
        TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &ignored, WEXITED | WNOWAIT));
        replace_member(child, 0);
    }
    bool has_ended = TEMP_FAILURE_RETRY(waitpid(child, ending, 0)) == child;
    replace_child(child, 0);
    return has_ended;
}

int process_wait(pid_t child)
{
    int ending = 0;
    wait_for(child, &ending);
    return ending;
}

void set_process_alarm(double seconds)
{
    long long microseconds = (long long)ceil(fmin(seconds, 1e8) * 1e6);
    struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

int process_end(pid_t child)
{
    signal_end(child);
    return process_wait(child);
}

void process_end_all(void)
{
    is_ending = true;
    for (size_t i = 0; i < MOST_CHILDREN; i++) {
        pid_t child = children[i];
        if (child > 0)
            process_end(child);
    }
}

ww_status process_spawn(const char *const *arguments, const int descriptors[4], pid_t *child)
{
    WW_TRY(process_check_not_stopped());
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);

    /* Copies above the targets, so that placing one descriptor cannot overwrite another. */
    int copies[CHANNELS];
    int error = 0;
    for (int i = 0; i < CHANNELS; i++) {
        copies[i] = fcntl(descriptors[i], F_DUPFD_CLOEXEC, CHANNELS);
        if (!error)
            error =
                copies[i] < 0 ? errno : posix_spawn_file_actions_adddup2(&actions, copies[i], i);
    }
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              POSIX_SPAWN_SETPGROUP);
    if (!error)
        error = posix_spawn(child, arguments[0], &actions, &attributes, (char *const *)arguments,
                            environ);

    for (int i = 0; i < CHANNELS; i++)
        if (copies[i] >= 0)
            close(copies[i]);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return FAIL(WW_ERROR_DEVICE, "cannot start %s: %s", arguments[0], strerror(error));
    replace_child(0, *child);
    if (own_family)
        replace_member(0, *child);
    return WW_OK;
}

static ww_status run_with_channels(const string_list *arguments, const int channels[CHANNELS],
                                   process_result *result)
{
    pid_t child;
    WW_TRY(process_spawn(string_list_view(arguments), channels, &child));
    int ending = 0;
    if (!wait_for(child, &ending))
        return FAIL(WW_ERROR_DEVICE, "cannot wait for %s: %s", arguments->items[0],
                    strerror(errno));
    WW_TRY(process_check_not_stopped());
    result->succeeded = WIFEXITED(ending) && WEXITSTATUS(ending) == 0;

    text *outputs[CHANNELS] = {NULL, &result->output, &result->errors, &result->extra};
    for (int i = 1; i < CHANNELS; i++) {
        lseek(channels[i], 0, SEEK_SET);
        WW_TRY(file_read_descriptor(channels[i], "the compiler's output", OUTPUT_LIMIT_BYTES,
                                    outputs[i]));
    }
    return WW_OK;
}

ww_status process_run(const string_list *arguments, byte_span input, process_result *result)
{
    *result = (process_result){0};
    WW_TRY(string_list_status(arguments));

    /* Files in memory, unlike pipes, never fill up, and a kill leaves nothing on disk. */
    int channels[CHANNELS] = {-1, -1, -1, -1};
    ww_status status = WW_OK;
    for (int i = 0; status == WW_OK && i < CHANNELS; i++)
        status = memory_file_create(i == 0 ? input : (byte_span){0}, &channels[i]);
    if (status == WW_OK)
        status = run_with_channels(arguments, channels, result);
    for (int i = 0; i < CHANNELS; i++)
        if (channels[i] >= 0)
            close(channels[i]);
    return status;
}

void process_result_free(process_result *result)
{
    text_free(&result->output);
    text_free(&result->errors);
    text_free(&result->extra);
}

bool process_find_program(const char *name, char path[PATH_MAX])
{
    if (strchr(name, '/'))
        return string_format(path, PATH_MAX, "%s", name) && access(path, X_OK) == 0;
    const char *folder = getenv("PATH");
    if (!folder)
        folder = "/usr/local/bin:/usr/bin:/bin";
    while (*folder) {
        size_t length = strcspn(folder, ":");
        if (length > 0 && string_format(path, PATH_MAX, "%.*s/%s", (int)length, folder, name) &&
            access(path, X_OK) == 0)
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}
