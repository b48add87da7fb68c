/* Cooperative launches, whose blocks all run at once and can wait for each other. */
#pragma once

#include "backend/cpu/fault_trap.h"
#include "backend/cpu/fibers.h"

#include <stdint.h>

/* Calls `run_block` for each block, on a host thread of its own, which gives it its own __shared__
 * memory. `all_arrived`, which may be NULL, runs before a barrier opens, while every block waits.
 * *is_stuck says that some blocks ended while others waited for them. */
ww_status cooperative_run(uint64_t block_count, void (*run_block)(void *context, uint64_t block),
                          void (*all_arrived)(void *context), void *context, bool *is_stuck);

/* Within `run_block`: waits for all other blocks. Returns false if some have ended instead. */
bool cooperative_wait(void);

/* The fibers of each block of the latest launch. Making their stacks takes far longer than running
 * a short kernel, so the next launch reuses them. Zeroed is empty. */
typedef struct grid_fibers {
    fiber_set **blocks;
    size_t count;
} grid_fibers;

void grid_fibers_free(grid_fibers *kept);

/* Runs a whole launch that has fiber_services. `trap` may be NULL. */
ww_status cooperative_launch(cpu_entry entry, const cpu_launch *launch, grid_fibers *kept,
                             fault_trap *trap, cpu_outcome *outcome);
