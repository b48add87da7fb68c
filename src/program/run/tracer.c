/* A thread that starts a program under the call filter, and follows all its processes. */
#include "program/run/tracer.h"

#include "program/run/call_filter.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    END_OF_CALL = SIGTRAP | 0x80,
    INHERITABLE_DESCRIPTORS = 1024,
    TRACING_OPTIONS = PTRACE_O_EXITKILL | PTRACE_O_TRACESECCOMP | PTRACE_O_TRACESYSGOOD |
                      PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                      PTRACE_O_TRACEEXEC
};

static bool place_descriptors(const tracer *following)
{
    for (int i = STDERR_FILENO + 1; i < INHERITABLE_DESCRIPTORS; i++)
        fcntl(i, F_SETFD, FD_CLOEXEC);
    for (int i = 0; i <= STDERR_FILENO; i++)
        if (dup2(following->streams[i], i) < 0)
            return false;
    return following->inherited == 0 || fcntl(following->inherited, F_SETFD, 0) == 0;
}

/* In the child. Its exit status is the errno of the step that failed. */
static _Noreturn void become_program(const tracer *following)
{
    sigset_t none;
    sigemptyset(&none);
    for (int signal_number = 1; signal_number < NSIG; signal_number++)
        signal(signal_number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);

    /* With no terminal of its own it cannot read /dev/tty. A core file could replace a user's. */
    if (setsid() >= 0 && prctl(PR_SET_PDEATHSIG, (long)SIGKILL) == 0 &&
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0 && place_descriptors(following) &&
        ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 && kill(getpid(), SIGSTOP) == 0 &&
        call_filter_install())
        execve(following->executable, (char *const *)following->arguments,
               (char *const *)following->environment);
    _exit(errno);
}

static traced_thread *find_thread(const tracer *following, pid_t id)
{
    FOR_EACH (traced_thread, each, following->threads)
        if (each->id == id)
            return each;
    return NULL;
}

static bool belongs_to(pid_t process, pid_t thread)
{
    return syscall(SYS_tgkill, process, thread, 0) == 0;
}

static call_verdict refuse(system_call *call, int error)
{
    call->result = -error;
    return CALL_ANSWERED;
}

static void read_argument(const system_call *call, size_t place_in_list, char word[PATH_MAX])
{
    uint64_t address = 1;
    word[0] = '\0';
    for (size_t i = 0; i <= place_in_list; i++)
        if (!address ||
            !tracee_read_word(call->thread, call->arguments[1] + i * sizeof address, &address))
            return;
    tracee_read_string(call->thread, address, word);
}

static call_verdict judge_exec(tracer *following, system_call *call)
{
    if (!following->has_started)
        return CALL_GOES_ON;
    char path[PATH_MAX], word[PATH_MAX];
    tracee_read_string(call->thread, call->arguments[0], path);
    read_argument(call, 1, word);
    if (following->device_program && string_equal(word, following->device_command) &&
        file_is_same(path, following->device_program))
        return CALL_GOES_ON;
    if (string_ends(path, "/sh") && string_equal(word, "-c")) {
        read_argument(call, 2, word);
        if (string_equal(word, "--"))
            read_argument(call, 3, word);
        /* Its arguments may hold a secret, and results are passed around. */
        program_ending_refuse(following->ended,
                              "system() and popen() are refused, so `%.*s` was not run",
                              (int)strcspn(word, " =\t\n"), word);
    } else {
        program_ending_refuse(following->ended, "exec is refused, so `%.200s` was not run",
                              basename(path));
    }
    return refuse(call, EPERM);
}

static call_verdict judge_signal(tracer *following, system_call *call)
{
    pid_t target = (pid_t)call->arguments[0];
    int signal_number = (int)call->arguments[call->number == SYS_tgkill ? 2 : 1];
    /* A child that has not stopped yet is not listed, and is in the program's session. */
    if (signal_number == 0 || target == 0 || find_thread(following, abs(target)) ||
        getsid(abs(target)) == following->program)
        return CALL_GOES_ON;
    if (target > 0 && kill(target, 0) != 0 && errno == ESRCH)
        return refuse(call, ESRCH);
    program_ending_refuse(following->ended, "kill() of another program is refused");
    return refuse(call, EPERM);
}

static void count_input(tracer *following, const system_call *call)
{
    char path[PATH_MAX];
    if (tracee_descriptor_path(call->thread, STDIN_FILENO, path) &&
        string_equal(path, "/dev/null")) {
        following->ended->has_read_input = true;
        following->input_reads++;
    }
}

static call_verdict judge(tracer *following, system_call *call)
{
    call_verdict verdict = file_call_judge(following->files, call, following->ended);
    if (verdict != CALL_UNKNOWN)
        return verdict;
    switch (call->number) {
    case SYS_read:
    case SYS_readv:
        count_input(following, call);
        return CALL_GOES_ON;
    case SYS_mmap:
        return CALL_CHANGED; /* so that its result is seen */
    case SYS_execve:
        return judge_exec(following, call);
    case SYS_execveat:
        program_ending_refuse(following->ended, "exec is refused");
        return refuse(call, EPERM);
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
        return judge_signal(following, call);
    case SYS_ioctl:
        /* Those of terminals and pipes. Others can change a file that is open only for reading. */
        return _IOC_TYPE(call->arguments[1]) == 'T' ? CALL_GOES_ON : refuse(call, ENOTTY);
    case SYS_socket:
        /* The C library tries local sockets of its own accord. */
        if (call->arguments[0] != AF_UNIX)
            program_ending_refuse(following->ended, "socket() is refused, so there is no network");
        return refuse(call, EACCES);
    default:
        program_ending_refuse(following->ended, "system call %ld is refused", call->number);
        return refuse(call, ENOSYS);
    }
}

/* Returns how the thread is to go on. One that cannot be steered must not. */
static int start_call(tracer *following, traced_thread *stopped)
{
    system_call call;
    if (tracee_get_call(stopped->id, &call)) {
        memcpy(stopped->arguments, call.arguments, sizeof call.arguments);
        stopped->call = call.number;
        call_verdict verdict = judge(following, &call);
        if (verdict == CALL_CHANGED && tracee_set_arguments(&call))
            return PTRACE_SYSCALL;
        if (verdict == CALL_GOES_ON ||
            (verdict == CALL_ANSWERED && tracee_answer(&call, call.result)))
            return PTRACE_CONT;
    }
    kill(stopped->id, SIGKILL);
    return PTRACE_CONT;
}

static void end_call(tracer *following, const traced_thread *stopped)
{
    system_call call;
    if (!tracee_get_call(stopped->id, &call))
        return;
    if (stopped->call == SYS_mmap && call.result == -ENOMEM)
        following->ended->refused_bytes = stopped->arguments[1];
    tracee_restore_arguments(&call, stopped->arguments);
}

static void record_fault(tracer *following, pid_t thread)
{
    siginfo_t fault;
    system_call state;
    if (!belongs_to(following->program, thread) ||
        ptrace(PTRACE_GETSIGINFO, thread, NULL, &fault) != 0 || fault.si_code <= 0 ||
        fault.si_code == SI_KERNEL || !tracee_get_call(thread, &state))
        return;
    uint64_t address = (uintptr_t)fault.si_addr, word;
    following->ended->has_fault_address = true;
    following->ended->fault_address = address;
    following->ended->fault_code = tracee_code_address(thread, state.instruction);
    following->ended->has_overflowed_stack =
        address - state.stack < (uint64_t)getpagesize() ||
        (address > state.stack && !tracee_read_word(thread, state.stack, &word));
}

static void resume(tracer *following, traced_thread *stopped, int status)
{
    int event = status >> 16, signal_number = WSTOPSIG(status);
    int request = PTRACE_CONT;
    bool is_delivered = event == 0 && signal_number != END_OF_CALL && signal_number != SIGSTOP &&
                        signal_number != SIGTSTP && signal_number != SIGTTIN &&
                        signal_number != SIGTTOU;
    if (event == PTRACE_EVENT_SECCOMP)
        request = start_call(following, stopped);
    else if (event == PTRACE_EVENT_EXEC)
        following->has_started = true;
    else if (signal_number == END_OF_CALL)
        end_call(following, stopped);
    else if (signal_number == SIGSEGV || signal_number == SIGBUS || signal_number == SIGFPE)
        record_fault(following, stopped->id);
    ptrace(request, stopped->id, NULL, is_delivered ? (long)signal_number : 0L);
}

static void record_exit(tracer *following, int status)
{
    following->has_exited = true;
    program_ending_take_status(following->ended, status);
    if (!following->has_started && WIFEXITED(status))
        following->start_error = WEXITSTATUS(status);
}

static void follow(tracer *following, pid_t id, int status)
{
    traced_thread *known = find_thread(following, id);
    if (!WIFSTOPPED(status)) {
        if (known)
            *known = following->threads.items[--following->threads.count];
        if (id == following->program)
            record_exit(following, status);
        return;
    }
    traced_thread born = {.id = id, .is_process = !known && belongs_to(id, id)};
    if (!known && id == following->program &&
        ptrace(PTRACE_SETOPTIONS, id, NULL, (long)TRACING_OPTIONS) != 0)
        following->start_error = errno;
    if (following->is_ending || following->start_error ||
        (!known && LIST_PUSH(&following->threads, born) != WW_OK)) {
        /* It stays stopped, so a call that it is in is never made. */
        kill(id, SIGKILL);
        return;
    }
    resume(following, known ? known : find_thread(following, id), status);
}

/* It waits only for this thread's children, so the command's others are left alone. */
static void *trace(void *argument)
{
    tracer *following = argument;
    /* Orphans come here to be waited for. In a container, often nothing else would. */
    prctl(PR_SET_CHILD_SUBREAPER, 1L);
    following->program = fork();
    if (following->program == 0)
        become_program(following);
    if (following->program < 0)
        following->start_error = errno;
    int status;
    for (pid_t id;
         (id = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL | __WNOTHREAD))) > 0;) {
        pthread_mutex_lock(&following->lock);
        follow(following, id, status);
        pthread_mutex_unlock(&following->lock);
    }
    pthread_mutex_lock(&following->lock);
    following->is_finished = true;
    pthread_mutex_unlock(&following->lock);
    return NULL;
}

ww_status tracer_start(tracer *following)
{
    following->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    int error = pthread_create(&following->thread, NULL, trace, following);
    return error ? FAIL(WW_ERROR_MEMORY, "cannot start a thread: %s", strerror(error)) : WW_OK;
}

void tracer_end_all(tracer *following)
{
    following->is_ending = true;
    FOR_EACH (const traced_thread, each, following->threads)
        if (each->is_process)
            kill(each->id, SIGKILL);
}

ww_status tracer_finish(tracer *following)
{
    pthread_join(following->thread, NULL);
    free(following->threads.items);
    if (following->start_error)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "it cannot be started under ptrace and seccomp, which keep it from changing "
                    "your files: %s",
                    strerror(following->start_error));
    return WW_OK;
}
