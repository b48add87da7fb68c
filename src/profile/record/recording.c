/* Running a program with the agent in it. */
#include "profile/record/recording.h"

#include "base/own_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <warpwatch/stream.h>

#define CUDA_HOOK_VARIABLE "CUDA_INJECTION64_PATH"
#define NVTX_HOOK_VARIABLE "NVTX_INJECTION64_PATH"

/* This process must stop and go on with its job, as the shell expects. */
static const int job_signals[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};

/* A program from `warpwatch nvcc` records itself, and needs none. */
static void find_agent(recording *run, char path[PATH_MAX])
{
    char folder[PATH_MAX];
    char expected[PATH_MAX];
    FORMAT(expected, "%s/../lib/warpwatch/agent.so", own_folder(folder) ? folder : ".");
    if (realpath(expected, path))
        return;
    path[0] = '\0';
    FORMAT(run->missing_agent, "%s", expected);
}

/* The witness is a child that is asked whether it too received a signal: if so the signal was sent
 * to the whole process group, as Ctrl-C is, and the program has it already. */
static void answer_as_witness(int line)
{
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, NULL);
    prctl(PR_SET_NAME, "witness");
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (descriptor != line)
            close(descriptor);
    int number;
    while (recv(line, &number, sizeof number, 0) == sizeof number) {
        sigemptyset(&signals);
        sigaddset(&signals, number);
        bool has_it = sigtimedwait(&signals, NULL, &(struct timespec){0}) == number;
        send(line, &has_it, sizeof has_it, MSG_NOSIGNAL);
    }
    _exit(0);
}

static ww_status start_witness(recording *run)
{
    int line[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, line) != 0)
        return FAIL(WW_ERROR_DEVICE, "cannot make a socket pair: %s", strerror(errno));
    run->witness = fork();
    if (run->witness == 0) {
        close(line[0]);
        answer_as_witness(line[1]);
    }
    close(line[1]);
    run->witness_line = line[0];
    return run->witness > 0 ? WW_OK : FAIL(WW_ERROR_DEVICE, "cannot fork: %s", strerror(errno));
}

static void pass_on(const recording *run, pid_t program, int number)
{
    bool group_has_it = false;
    if (send(run->witness_line, &number, sizeof number, MSG_NOSIGNAL) == sizeof number)
        recv(run->witness_line, &group_has_it, sizeof group_has_it, 0);
    /* `kill $(pidof warpwatch)` reaches the witness too, and twice is better than never. */
    if (!group_has_it || number == SIGTERM || getpgid(program) != getpgrp())
        kill(program, number);
}

static void make_folder(recording *run)
{
    const char *other = getenv(CUDA_HOOK_VARIABLE);
    char made[PATH_MAX];
    if (other && *other)
        FORMAT(run->problem, "another profiler is attached (" CUDA_HOOK_VARIABLE " is %s)", other);
    else if (file_make_scratch(made) != WW_OK)
        FORMAT(run->problem, "%s (TMPDIR chooses another place)", ww_last_error());
    else if (!realpath(made, run->folder)) /* the program may change its directory */
        FORMAT(run->folder, "%s", made);
}

static void set_environment(const recording *run, const char *agent_path)
{
    const agent_settings *settings = &run->settings;
    char numbers[128];
    FORMAT(numbers, "%lld %lld %lld %lld %lld", (long long)settings->flags,
           (long long)settings->origin_ns, (long long)settings->only_child_of,
           (long long)settings->timeout_s, (long long)settings->capture_limit_bytes);
    setenv(WANTED_KERNEL_VARIABLE, run->wanted_kernel, true);
    setenv(AGENT_SETTINGS_VARIABLE, numbers, true);
    setenv(SPOOL_FOLDER_VARIABLE, run->folder, true);
    if (!*agent_path)
        return;
    setenv(CUDA_HOOK_VARIABLE, agent_path, true);
    setenv(NVTX_HOOK_VARIABLE, agent_path, true);
}

/* Returns the child, or -1 with run->start_error set. */
static pid_t start_program(recording *run, const sigset_t *mask, void (*on_child)(int))
{
    int errors[2];
    pid_t program = pipe2(errors, O_CLOEXEC) == 0 ? fork() : -1;
    if (program < 0) {
        run->start_error = errno;
        return -1;
    }
    if (program == 0) {
        /* SIGKILL is the one signal that cannot be passed on. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (run->frees_output)
            dup2(STDERR_FILENO, STDOUT_FILENO);
        execvp(run->arguments[0], (char *const *)run->arguments);
        int error = errno;
        file_write_descriptor(errors[1], &error, sizeof error);
        _exit(127);
    }
    close(errors[1]);
    bool has_failed = read(errors[0], &run->start_error, sizeof run->start_error) > 0;
    close(errors[0]);
    if (has_failed)
        waitpid(program, NULL, 0);
    return has_failed ? -1 : program;
}

static void run_program(recording *run)
{
    sigset_t awaited;
    sigset_t previous;
    sigfillset(&awaited);
    for (size_t i = 0; i < COUNT_OF(job_signals); i++)
        sigdelset(&awaited, job_signals[i]);
    sigprocmask(SIG_BLOCK, &awaited, &previous);
    pid_t program = start_program(run, &previous, signal(SIGCHLD, SIG_DFL));
    run->pid = program > 0 ? program : 0;
    while (program > 0 && waitpid(program, &run->ending, WNOHANG) == 0) {
        int number = sigwaitinfo(&awaited, NULL);
        if (number > 0 && number != SIGCHLD)
            pass_on(run, program, number);
    }
    run->wall_ns = ww_host_time_ns() - run->settings.origin_ns;

    /* What ended the program must not end the report too. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    sigprocmask(SIG_SETMASK, &previous, NULL);
}

static ww_status fail_to_start(const recording *run)
{
    const char *name = run->arguments[0];
    set_error("cannot run %s: %s", name, strerror(run->start_error));
    if (string_ends(name, ".py"))
        set_error("%s\n  name the interpreter: warpwatch profile python3 %s", ww_last_error(),
                  name);
    else if (string_ends(name, ".cu"))
        set_error("%s\n  build it with nvcc first, or time one kernel: warpwatch run %s",
                  ww_last_error(), name);
    else if (!strchr(name, '/') && file_exists(".", name))
        set_error("%s\n  for the file in this folder, write ./%s", ww_last_error(), name);
    return WW_ERROR_ARGUMENT;
}

ww_status recording_make(recording *run)
{
    char agent_path[PATH_MAX];
    find_agent(run, agent_path);
    make_folder(run);
    WW_TRY(start_witness(run));

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    run->start_ns = (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
    run->settings.origin_ns = ww_host_time_ns();
    run->settings.only_child_of = run->follows_children ? 0 : getpid();
    if (run->folder[0])
        set_environment(run, agent_path);
    run_program(run);
    /* The workers that replay its launches are not to be profiled. */
    if (run->folder[0]) {
        unsetenv(SPOOL_FOLDER_VARIABLE);
        unsetenv(CUDA_HOOK_VARIABLE);
        unsetenv(NVTX_HOOK_VARIABLE);
    }
    return run->start_error ? fail_to_start(run) : WW_OK;
}

void recording_free(recording *run)
{
    if (run->folder[0])
        file_remove_tree(run->folder);
    if (run->witness > 0) {
        close(run->witness_line);
        waitpid(run->witness, NULL, 0);
    }
}
