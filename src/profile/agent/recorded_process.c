/* Starting a process's spool with what is known of the process itself. */
#include "profile/agent/recorded_process.h"

#include "base/file.h"
#include "base/launcher.h"
#include "base/secrets.h"
#include "profile/agent/spool.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static text command_line;

/* To the kernel's tick of 10 ms, and never before the command began. */
int64_t recorded_process_start_ns(void)
{
    enum { FIELDS_BEFORE_START = 20 };
    text facts = {0};
    file_read("/proc/self/stat", 1 << 20, &facts);
    const char *field = strrchr(text_string(&facts), ')');
    for (int i = 0; field && i < FIELDS_BEFORE_START; i++)
        field = strchr(field + 1, ' ');
    double start_s = field ? strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK) : 0;
    text_free(&facts);
    struct timespec boot;
    clock_gettime(CLOCK_BOOTTIME, &boot);
    int64_t age_ns = (int64_t)(((double)boot.tv_sec - start_s) * 1e9) + boot.tv_nsec;
    int64_t start_ns = agent_time_ns() - age_ns;
    return age_ns > 0 && start_ns > 0 ? start_ns : 0;
}

static void read_command_line(void)
{
    text joined = {0};
    string_list words = {0};
    file_read("/proc/self/cmdline", 1 << 24, &joined);
    for (size_t start = 0; start < joined.size; start += strlen(joined.data + start) + 1)
        string_list_add(&words, "%s", joined.data + start);
    text_clear(&command_line);
    secrets_mask_words(string_list_view(&words), &command_line);
    string_list_free(&words);
    text_free(&joined);
}

static void describe_process(void)
{
    read_command_line();
    shard rank = launcher_rank();
    SPOOL_PUT(RECORD_PROCESS, text_string(&command_line), getpid(), (int64_t)rank.index,
              (int64_t)rank.count);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    spool_put(RECORD_HOST, NULL, 0, host);
    agent_is_paused = (agent.flags & AGENT_STARTS_PAUSED) != 0;
    if (agent_is_paused)
        SPOOL_PUT(RECORD_PAUSE, NULL, 0, true);
    spool_flush(SPOOL_OPEN);
}

bool recorded_process_begin(void)
{
    const char *folder = getenv(SPOOL_FOLDER_VARIABLE);
    char *numbers = getenv(AGENT_SETTINGS_VARIABLE);
    if (!folder || !numbers)
        return false;
    agent.flags = strtoll(numbers, &numbers, 10);
    agent.origin_ns = strtoll(numbers, &numbers, 10);
    agent.only_child_of = strtoll(numbers, &numbers, 10);
    agent.timeout_s = strtoll(numbers, &numbers, 10);
    agent.capture_limit_bytes = strtoll(numbers, &numbers, 10);
    if ((agent.only_child_of && agent.only_child_of != getppid()) || !spool_create(folder))
        return false;
    describe_process();
    return true;
}

void recorded_process_announce(void)
{
    if (agent.flags & AGENT_ANNOUNCES)
        dprintf(STDERR_FILENO, "==%d== NVPROF is profiling process %d, command: %s\n", getpid(),
                getpid(), text_string(&command_line));
}
