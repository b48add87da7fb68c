/* Starting, losing and replacing the worker. */
#include "trial/worker.h"

#include "base/process.h"
#include "trial/serve.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static ww_status launch(worker *started, const char *device_name)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(WW_ERROR_DEVICE, "cannot start the worker: %s", strerror(errno));
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    const char *arguments[] = {started->program, WORKER_COMMAND, device_name, NULL};
    /* In someone else's program, standard error is not ours to write to. */
    int errors = process_family_of_thread() ? nothing : STDERR_FILENO;
    ww_status status =
        process_spawn(arguments, (int[]){nothing, nothing, errors, ends[1]}, &started->process);
    close(nothing);
    close(ends[1]);
    if (status != WW_OK) {
        close(ends[0]);
        return status;
    }
    started->channel = ends[0];
    started->generation++;
    WW_TRY(worker_receive(started, true, &started->device, sizeof started->device));
    if (!channel_receive(started->channel, started->why_not_gpu, sizeof started->why_not_gpu))
        return worker_fail_lost(started);
    return WW_OK;
}

ww_status worker_start(const char *program, const char *device_name, worker *started)
{
    *started = (worker){.program = program, .timeout_s = DEFAULT_TIMEOUT_S};
    return launch(started, device_name);
}

/* Returns how the process ended, as waitpid() tells it. */
static int end_process(worker *ended)
{
    int ending = process_end(ended->process);
    close(ended->channel);
    ended->process = 0;
    ended->is_open = false;
    return ending;
}

void worker_stop(worker *stopped)
{
    if (stopped->process != 0)
        end_process(stopped);
}

ww_status worker_make_ready(worker *asked)
{
    if (asked->process == 0) {
        char name[32];
        FORMAT(name, "%s:%d", asked->device.kind, asked->device.index);
        WW_TRY(launch(asked, asked->device.is_host ? asked->device.kind : name));
    }
    if (asked->is_open)
        return WW_OK;
    WW_TRY(worker_receive(asked, true, &asked->startup_ns, sizeof asked->startup_ns));
    asked->is_open = true;
    return WW_OK;
}

ww_status worker_fail_lost(worker *lost)
{
    static const char *const faults[NSIG] = {
        [SIGSEGV] = "it accessed memory outside its arrays, or at a misaligned address",
        [SIGBUS] = "it accessed memory outside its arrays",
        [SIGFPE] = "it divided an integer by zero, or the least one by -1",
        [SIGILL] = "it executed a trap",
        [SIGTRAP] = "it executed a trap",
        [SIGABRT] = "an assertion failed, or it aborted",
    };
    bool was_open = lost->is_open;
    int ending = end_process(lost);
    int cause = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
    if (cause == SIGALRM)
        return FAIL(WW_ERROR_TIMEOUT,
                    "the kernel timed out: it was stopped after %g s\n"
                    "  if it is slow and not endless, allow more with --timeout SECONDS",
                    lost->timeout_s);
    if (cause == SIGKILL)
        return FAIL(WW_ERROR_MEMORY, "the worker was killed, most likely for want of host memory");
    if (was_open && faults[cause])
        return FAIL(WW_ERROR_FAULT, "the kernel faulted: %s", faults[cause]);
    ww_status status = was_open ? WW_ERROR_FAULT : WW_ERROR_DEVICE;
    if (cause)
        return FAIL(status, "the worker was ended by a signal: %s", strsignal(cause));
    return FAIL(status, "the worker exited with status %d", WEXITSTATUS(ending));
}

ww_status worker_get_ceiling(worker *asked, ceiling which, bool is_fresh, double *value)
{
    *value = asked->ceilings[which];
    if (*value != 0 && !is_fresh)
        return WW_OK;
    WW_TRY(worker_make_ready(asked));
    worker_request sent = {.kind = REQUEST_CEILING, .which = which, .is_fresh = is_fresh};
    bool was_sent = channel_send(asked->channel, &sent, sizeof sent);
    WW_TRY(worker_receive(asked, was_sent, value, sizeof *value));
    asked->ceilings[which] = *value;
    return WW_OK;
}

ww_status worker_receive(worker *asked, bool was_sent, void *answer, size_t size_bytes)
{
    ww_status status;
    if (!was_sent || !channel_receive(asked->channel, &status, sizeof status))
        return worker_fail_lost(asked);
    if (status == WW_OK)
        return channel_receive(asked->channel, answer, size_bytes) ? WW_OK
                                                                   : worker_fail_lost(asked);
    text message = {0};
    bool is_whole = channel_receive_text(asked->channel, &message);
    set_error("%s", text_string(&message));
    text_free(&message);
    if (!is_whole)
        return worker_fail_lost(asked);
    if (!asked->is_open || status == WW_ERROR_FAULT || status == WW_ERROR_TIMEOUT)
        worker_stop(asked);
    return status;
}
