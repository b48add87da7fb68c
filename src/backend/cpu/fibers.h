/* The threads of one block as fibers on one host thread, so that they can wait for each other. */
#pragma once

#include "backend/cpu/launch_abi.h"
#include "base/status.h"

#include <stdbool.h>

typedef struct fiber_set fiber_set;

/* Their `host` is a fiber_set. An access is a step of code that runs in lock step. */
extern const cpu_services fiber_services;

/* Makes *set, which may be NULL, hold at least `count` fibers. */
ww_status fibers_reserve(fiber_set **set, unsigned count);
void fibers_free(fiber_set *set);

/* For a running fiber. */
unsigned fibers_current(const fiber_set *set);
bool fibers_own_address(const fiber_set *set, const void *address);
_Noreturn void fibers_end_thread(fiber_set *set);
_Noreturn void fibers_end_block(fiber_set *set);
