/* Turning a kernel's access to memory that is not there into a failed launch. */

/* The fortified longjmp refuses to leave a fiber's stack. */
#undef _FORTIFY_SOURCE /* NOLINT(clang-diagnostic-reserved-macro-identifier) */

#include "backend/cpu/fault_trap.h"

#include "base/status.h"

#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>

/* After a fault, how long the other threads have to finish. One that waits for the faulted thread,
 * as at a spin lock, never would. */
enum { GRACE_S = 1 };

typedef struct trapped_thread {
    pthread_t thread;
    sigjmp_buf way_out;
    volatile sig_atomic_t is_working;
    volatile sig_atomic_t was_stopped;
    const void *volatile address;
    struct trapped_thread *next;
} trapped_thread;

static const int signals[] = {SIGSEGV, SIGBUS};
static struct sigaction earlier_actions[COUNT_OF(signals)];
static pthread_mutex_t handlers_lock = PTHREAD_MUTEX_INITIALIZER;
static int open_count;

static _Thread_local trapped_thread *volatile own;

static void pass_on(int number, siginfo_t *info, void *context)
{
    const struct sigaction *earlier = &earlier_actions[number == signals[0] ? 0 : 1];
    if (earlier->sa_handler == SIG_DFL || earlier->sa_handler == SIG_IGN) {
        sigaction(number, earlier, NULL);
        raise(number);
    } else if (earlier->sa_flags & SA_SIGINFO) {
        earlier->sa_sigaction(number, info, context);
    } else {
        earlier->sa_handler(number);
    }
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    trapped_thread *self = own;
    bool is_fault = info->si_code > 0;
    if (self && self->is_working && (is_fault || self->was_stopped)) {
        self->is_working = false;
        self->address = is_fault ? info->si_addr : NULL;
        siglongjmp(self->way_out, 1);
    }
    if (!self || is_fault || !self->was_stopped)
        pass_on(number, info, context);
}

static void lock_handlers(void)
{
    pthread_mutex_lock(&handlers_lock);
}

static void unlock_handlers(void)
{
    pthread_mutex_unlock(&handlers_lock);
}

static void restore_handlers(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction replaced;
        sigaction(signals[i], &earlier_actions[i], &replaced);
        /* Another thread installed its own meanwhile. */
        if (replaced.sa_sigaction != on_signal)
            sigaction(signals[i], &replaced, NULL);
    }
}

/* Other threads' launches do not go on in a child. */
static void start_child(void)
{
    if (open_count > 0)
        restore_handlers();
    open_count = 0;
    unlock_handlers();
}

static void prepare_for_forks(void)
{
    pthread_atfork(lock_handlers, unlock_handlers, start_child);
}

void fault_trap_open(fault_trap *trap)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    *trap = (fault_trap){.lock = PTHREAD_MUTEX_INITIALIZER, .emptied = PTHREAD_COND_INITIALIZER};
    /* The signal stays unblocked, so that leaving the handler by a jump needs no system call. */
    struct sigaction ours = {.sa_sigaction = on_signal,
                             .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
    lock_handlers();
    for (size_t i = 0; open_count == 0 && i < COUNT_OF(signals); i++)
        sigaction(signals[i], &ours, &earlier_actions[i]);
    open_count++;
    unlock_handlers();
}

void fault_trap_close(fault_trap *trap)
{
    lock_handlers();
    if (--open_count == 0)
        restore_handlers();
    unlock_handlers();
    pthread_cond_destroy(&trap->emptied);
    pthread_mutex_destroy(&trap->lock);
}

static bool enter(fault_trap *trap, trapped_thread *self)
{
    pthread_mutex_lock(&trap->lock);
    bool may_run = !trap->has_fault;
    if (may_run) {
        own = self;
        self->next = trap->running;
        trap->running = self;
    }
    pthread_mutex_unlock(&trap->lock);
    return may_run;
}

/* The caller holds the lock. */
static void stop_others(fault_trap *trap)
{
    while (trap->running) {
        struct timespec deadline;
        clock_gettime(CLOCK_REALTIME, &deadline);
        deadline.tv_sec += GRACE_S;
        if (pthread_cond_timedwait(&trap->emptied, &trap->lock, &deadline) == 0)
            continue;
        for (trapped_thread *other = trap->running; other; other = other->next) {
            other->was_stopped = true;
            pthread_kill(other->thread, SIGSEGV);
        }
    }
}

static void leave(fault_trap *trap, trapped_thread *self, bool has_finished)
{
    pthread_mutex_lock(&trap->lock);
    trapped_thread **link = &trap->running;
    while (*link != self)
        link = &(*link)->next;
    *link = self->next;
    if (!trap->running)
        pthread_cond_signal(&trap->emptied);
    if (!has_finished && !trap->has_fault) {
        trap->has_fault = true;
        trap->address = self->address;
        stop_others(trap);
    }
    pthread_mutex_unlock(&trap->lock);
    /* A signal that is still on its way arrives by the end of any system call. */
    if (self->was_stopped)
        sched_yield();
    own = NULL;
}

static bool attempt(trapped_thread *self, void (*work)(void *context), void *context)
{
    if (sigsetjmp(self->way_out, 0))
        return false;
    self->is_working = true;
    work(context);
    self->is_working = false;
    return true;
}

bool fault_trap_run(fault_trap *trap, void (*work)(void *context), void *context)
{
    trapped_thread self = {.thread = pthread_self()};
    if (!enter(trap, &self))
        return false;
    bool has_finished = attempt(&self, work, context);
    leave(trap, &self, has_finished);
    return has_finished;
}
