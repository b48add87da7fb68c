/* Turning a kernel's access to memory that is not there into a failed launch. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Shared by the threads of one launch. */
typedef struct fault_trap {
    pthread_mutex_t lock;
    pthread_cond_t emptied;
    struct trapped_thread *running;
    bool has_fault;
    const void *address; /* of the first fault; NULL also where the processor does not tell it */
} fault_trap;

/* The handlers of SIGSEGV and SIGBUS are ours only while some trap is open, and pass on the signals
 * of threads that are not in fault_trap_run(). */
void fault_trap_open(fault_trap *trap);
void fault_trap_close(fault_trap *trap);

/* Returns false if the work was abandoned half way, or not begun, because it or another thread's
 * faulted. */
bool fault_trap_run(fault_trap *trap, void (*work)(void *context), void *context);
