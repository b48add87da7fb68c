/* The thread that keeps the spool up to date. It also does the last flush, so that a program that
 * exits while it holds one of CUPTI's locks is delayed, but does not hang. */
#include "profile/agent/flusher.h"

#include "profile/agent/spool.h"
#include "profile/agent/tracing.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { PERIOD_MS = 20, UNFINISHED_WORK_MS = 2000, EXIT_WAIT_MS = 10000, FORK_WAIT_MS = 200 };

static sem_t exit_began;
static sem_t spool_closed;
static pthread_mutex_t flushing = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_holding;

static struct timespec deadline_in(long milliseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    long nanoseconds = deadline.tv_nsec + milliseconds % 1000 * 1000000;
    deadline.tv_sec += milliseconds / 1000 + nanoseconds / 1000000000;
    deadline.tv_nsec = nanoseconds % 1000000000;
    return deadline;
}

static bool wait_for(sem_t *event, long milliseconds)
{
    struct timespec deadline = deadline_in(milliseconds);
    return TEMP_FAILURE_RETRY(sem_timedwait(event, &deadline)) == 0;
}

void flusher_hold(void)
{
    struct timespec deadline = deadline_in(FORK_WAIT_MS);
    is_holding = pthread_mutex_timedlock(&flushing, &deadline) == 0;
}

void flusher_release(void)
{
    if (is_holding)
        pthread_mutex_unlock(&flushing);
}

static bool flush(void)
{
    pthread_mutex_lock(&flushing);
    bool is_drained = tracing_flush();
    spool_flush(SPOOL_OPEN);
    pthread_mutex_unlock(&flushing);
    return is_drained;
}

/* Many programs return from main() with their last kernel still running. */
static void await_unfinished_work(void)
{
    int64_t start_ns = agent_time_ns();
    while (!flush() && agent_time_ns() - start_ns < UNFINISHED_WORK_MS * 1000000L)
        usleep(1000);
    spool_put_span(SPAN_EXIT, start_ns, agent_time_ns());
}

static void *keep_flushing(void *unused)
{
    int64_t start_ns = agent_time_ns();
    bool is_late = false;
    while (!is_late && !wait_for(&exit_began, PERIOD_MS)) {
        flush();
        is_late = agent.timeout_s && (agent_time_ns() - start_ns) / 1000000000 >= agent.timeout_s;
    }
    if (!is_late)
        await_unfinished_work();
    tracing_finish();
    spool_flush(is_late ? SPOOL_TIMED_OUT : SPOOL_CLOSED);
    if (is_late)
        kill(getpid(), SIGKILL);
    sem_post(&spool_closed);
    return unused;
}

static void finish_at_exit(void)
{
    if (agent_is_stale_copy)
        return;
    sem_post(&exit_began);
    wait_for(&spool_closed, EXIT_WAIT_MS);
}

ww_status flusher_start(void)
{
    sem_init(&exit_began, 0, 0);
    sem_init(&spool_closed, 0, 0);

    /* The program's signals are for its own threads. */
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    int error = pthread_create(&thread, NULL, keep_flushing, NULL);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        return FAIL(WW_ERROR_DEVICE, "a thread could not be started: %s", strerror(error));
    pthread_detach(thread);
    atexit(finish_at_exit);
    return WW_OK;
}
