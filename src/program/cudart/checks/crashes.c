/* Holding back a fatal signal until its place is logged and the queued work is checked. */
#include "program/cudart/checks/crashes.h"

#include "program/cudart/call.h"
#include "program/cudart/checks/memory_use.h"
#include "program/cudart/checks/work_order.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>
#include <warpwatch/warpwatch.h>

enum { LOOK_EVERY_MS = 10 };

/* More than the runtime's idle thread waits before it runs the queue. */
static const double idle_s = 2;

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction earlier_actions[NSIG];
static _Atomic bool has_crashed;

static bool is_queue_done(void)
{
    if ((work_pending_count > 0 && !call_sticky_error()) || !runtime_try_lock())
        return false;
    runtime_unlock();
    return true;
}

/* A GPU would have begun that work, and it is often the cause, as when a result is asserted before
 * its wait. This thread may hold the heap's lock, so the idle thread runs it, and may never end. */
static void await_queued_work(void)
{
    if (call_current() || memory_use_is_in_stream())
        return;
    has_crashed = true;
    int64_t end_ns = ww_host_time_ns() + (int64_t)(idle_s * 1e9);
    while (!is_queue_done() && (double)(ww_host_time_ns() - end_ns) < checks_log->budget_s * 1e9)
        poll(NULL, 0, LOOK_EVERY_MS);
}

/* On return the instruction faults again, for whoever would have had the signal. */
static void on_fatal_signal(int signal_number, siginfo_t *facts, void *context)
{
    (void)context;
    bool is_fault = facts->si_code > 0;
    uint32_t site = site_of_fault();
    bool is_explained = is_fault && signal_number == SIGSEGV &&
                        memory_use_explain_fault((uintptr_t)facts->si_addr, site);
    if (getpid() == checks_log->host_process &&
        earlier_actions[signal_number].sa_handler == SIG_DFL) {
        if (!is_explained)
            host_defect_add(HOST_CRASH, site,
                            is_fault && call_current() ? call_current()->site.name : "");
        await_queued_work();
    }
    sigaction(signal_number, &earlier_actions[signal_number], NULL);
    if (!is_fault)
        raise(signal_number);
}

void crashes_catch(void)
{
    struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
}

void crashes_yield(void)
{
    if (!has_crashed)
        return;
    runtime_unlock();
    for (;;)
        pause();
}
