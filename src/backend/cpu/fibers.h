/* The threads of one block as fibers on one host thread, so that they can meet at barriers. */
#ifndef BACKEND_CPU_FIBERS_H
#define BACKEND_CPU_FIBERS_H

#include "base/status.h"

typedef struct fiber_set fiber_set;

/* Makes *set, which may be NULL, hold at least `count` fibers. */
ww_status fibers_reserve(fiber_set **set, unsigned count);
void fibers_free(fiber_set *set);

/* The two hooks of cpu_launch. */
void fibers_run(void *set, unsigned count, void (*body)(unsigned thread));
int fibers_barrier(void *set, int vote);

#endif
