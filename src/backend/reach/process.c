/* The process that measures a reach. It is a fork, since a program that only launches kernels need
 * not have the command. A kernel may do anything there, so it is first cut off from its parent. */
#include "backend/reach/block.h"
#include "base/process.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first two are of processor time, so that a busy machine gets the same answers. */
enum { GLANCE_US = 100000, SEARCH_S = 4, LONGEST_WAIT_S = 60 };

/* A stray write must not reach a file that the parent has mapped, or memory that it shares. */
static bool protect_shared_mappings(const void *kept)
{
    text maps = {0};
    if (file_read("/proc/self/maps", SIZE_MAX / 2, &maps) != WW_OK)
        return false;
    for (char *line = strtok(maps.data, "\n"); line; line = strtok(NULL, "\n")) {
        uintptr_t start = strtoull(line, &line, 16);
        uintptr_t end = strtoull(line + 1, &line, 16);
        if (string_starts(line, " rw") && line[4] == 's' && start != (uintptr_t)kept)
            mprotect((void *)start, end - start, PROT_READ); /* NOLINT(performance-no-int-to-ptr) */
    }
    return true;
}

/* Neither the kernel's printf nor the parent's buffered output may come out here. */
static bool close_descriptors(void)
{
    DIR *folder = opendir("/proc/self/fd");
    for (struct dirent *entry; folder && (entry = readdir(folder));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != dirfd(folder))
            close(descriptor);
    }
    return folder && closedir(folder) == 0;
}

static void set_time_limits(reach_question question)
{
    sigset_t none;
    sigemptyset(&none);
    for (int each = 1; each < NSIG; each++)
        signal(each, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    set_process_alarm(LONGEST_WAIT_S);
    struct timeval limit = {.tv_sec = SEARCH_S};
    if (question == REACH_GLANCE)
        limit = (struct timeval){.tv_usec = GLANCE_US};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = limit}, NULL);
}

static ww_status run_child(const cpu_function *function, const reach_launch *launch,
                           reach_question question, reach_answer *shared)
{
    WW_TRY(process_check_not_stopped());
    pid_t child = fork();
    if (child < 0)
        return FAIL(WW_ERROR_DEVICE, "cannot start a process: %s", strerror(errno));
    if (child == 0) {
        set_time_limits(question);
        if (protect_shared_mappings(shared) && close_descriptors() &&
            reach_block_prepare(function, launch))
            reach_search(launch, question, shared);
        _exit(0);
    }
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return WW_OK;
}

ww_status reach_measure(const kernel_image *checked, const reach_launch *launch,
                        reach_question question, reach_answer *answer)
{
    void *function;
    WW_TRY(cpu_load(NULL, text_span(&checked->binary), &checked->signature, &function,
                    &(kernel_resources){0}));
    reach_answer *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    ww_status status = shared == MAP_FAILED ? FAIL_MEMORY() : WW_OK;
    if (status == WW_OK) {
        status = run_child(function, launch, question, shared);
        *answer = *shared;
        munmap(shared, sizeof *shared);
    }
    cpu_unload(NULL, function);
    return status;
}
