/* What the runtime does as a program starts, forks and exits. */
#include "program/arena.h"
#include "program/cudart/call.h"
#include "program/cudart/checks/checking.h"
#include "program/cudart/connection.h"
#include "program/cudart/observer.h"
#include "program/cudart/recording.h"

extern const runtime_observer profile_observer;

static const runtime_observer *const all_observers[] = {
    &checking_observer,
    &profile_observer,
    &recording_observer,
    NULL,
};

static void start_child(void)
{
    if (arena_descriptor() < 0)
        return;
    call_forbid_all();
    connection_abandon();
    runtime_observers[0] = NULL;
}

/* Before the program's own constructors, which register its kernels. */
__attribute__((constructor)) static void start_runtime(void)
{
    const runtime_observer **next = runtime_observers;
    for (const runtime_observer *const *each = all_observers; *each; each++)
        if (!(*each)->start || (*each)->start())
            *next++ = *each;
    pthread_atfork(NULL, NULL, start_child);
}

/* After the program's own destructors, which may free memory. As on a GPU, work that nothing waited
 * for is lost, and so is what it printed. */
__attribute__((destructor)) static void end_runtime(void)
{
    if (runtime_observers[0])
        runtime_lock();
    else if (!runtime_try_lock())
        return;
    for (const runtime_observer **each = runtime_observers; *each; each++)
        if ((*each)->end)
            (*each)->end();
    connection_end();
    call_set_sticky_error(cudaErrorCudartUnloading);
    runtime_unlock();
}
