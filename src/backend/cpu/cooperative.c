/* Cooperative launches, whose blocks all run at once and can wait for each other. */
#include "backend/cpu/cooperative.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* A kernel that needs no fibers has its 512 KiB of local memory here. */
enum { THREAD_STACK_BYTES = 1 << 20 };

/* It has no lock, because after a fault a waiting thread is taken out by a jump. */
typedef struct cooperative_grid {
    void (*run_block)(void *context, uint64_t block);
    void (*all_arrived)(void *context);
    void *context;
    _Atomic int64_t running; /* blocks that neither wait nor have ended */
    _Atomic int64_t waiting;
    atomic_uint barriers_opened;
    /* Barriers take turns at these, so that a fast block cannot pass on a slow one's ticket. */
    sem_t gates[2];
    atomic_bool has_ended_block;
    atomic_bool is_stuck;
    atomic_bool has_overflowed;
} cooperative_grid;

typedef struct block_thread {
    cooperative_grid *grid;
    uint64_t block;
    pthread_t thread;
} block_thread;

static _Thread_local cooperative_grid *own_grid;

/* The last to stop releases those that wait. */
static void stop_blocks(cooperative_grid *grid, int64_t count)
{
    if (atomic_fetch_sub(&grid->running, count) != count)
        return;
    int64_t waiting = atomic_exchange(&grid->waiting, 0);
    if (waiting == 0)
        return;
    if (grid->has_ended_block)
        grid->is_stuck = true;
    else if (grid->all_arrived)
        grid->all_arrived(grid->context);
    grid->running += waiting;
    sem_t *gate = &grid->gates[grid->barriers_opened++ % 2];
    while (waiting-- > 0)
        sem_post(gate);
}

bool cooperative_wait(void)
{
    cooperative_grid *grid = own_grid;
    sem_t *gate = &grid->gates[grid->barriers_opened % 2];
    grid->waiting++;
    stop_blocks(grid, 1);
    while (sem_wait(gate) != 0 && errno == EINTR)
        continue;
    return !grid->is_stuck;
}

static void end_blocks(cooperative_grid *grid, int64_t count)
{
    grid->has_ended_block = true;
    stop_blocks(grid, count);
}

static void *block_main(void *argument)
{
    const block_thread *self = argument;
    cooperative_grid *grid = own_grid = self->grid;
    grid->run_block(grid->context, self->block);
    if (fetestexcept(FE_OVERFLOW))
        grid->has_overflowed = true;
    end_blocks(grid, 1);
    return NULL;
}

/* Returns how many started. */
static uint64_t start_threads(cooperative_grid *grid, block_thread *threads, uint64_t count,
                              int *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    uint64_t started = 0;
    for (; started < count; started++) {
        block_thread *next = &threads[started];
        *next = (block_thread){.grid = grid, .block = started};
        *error = pthread_create(&next->thread, &attributes, block_main, next);
        if (*error != 0)
            break;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

ww_status cooperative_run(uint64_t block_count, void (*run_block)(void *context, uint64_t block),
                          void (*all_arrived)(void *context), void *context, bool *is_stuck)
{
    block_thread *threads = calloc(block_count, sizeof *threads);
    if (!threads)
        return FAIL_MEMORY();
    cooperative_grid grid = {.run_block = run_block,
                             .all_arrived = all_arrived,
                             .context = context,
                             .running = (int64_t)block_count};
    for (size_t i = 0; i < COUNT_OF(grid.gates); i++)
        sem_init(&grid.gates[i], 0, 0);
    int error = 0;
    uint64_t started = start_threads(&grid, threads, block_count, &error);
    if (started < block_count)
        end_blocks(&grid, (int64_t)(block_count - started));
    for (uint64_t i = 0; i < started; i++)
        pthread_join(threads[i].thread, NULL);
    for (size_t i = 0; i < COUNT_OF(grid.gates); i++)
        sem_destroy(&grid.gates[i]);
    free(threads);
    if (grid.has_overflowed)
        feraiseexcept(FE_OVERFLOW);
    *is_stuck = grid.is_stuck && error == 0;
    if (error != 0)
        return FAIL(WW_ERROR_MEMORY,
                    "cannot start a host thread for each of the %" PRIu64
                    " blocks of a cooperative launch: %s",
                    block_count, strerror(error));
    return WW_OK;
}

typedef struct fiber_launch {
    cpu_entry entry;
    cpu_launch launch;
    fault_trap *trap;
    _Atomic cpu_outcome outcome;
    fiber_set **fibers;
} fiber_launch;

typedef struct fiber_block {
    fiber_launch *whole;
    uint64_t block;
} fiber_block;

static void meet_grid(void *host)
{
    if (!cooperative_wait())
        fibers_end_block(host);
}

/* The first failure counts: later ones may only follow from it. */
static void enter_block(void *context)
{
    const fiber_block *self = context;
    fiber_launch *whole = self->whole;
    cpu_outcome outcome =
        whole->entry(&whole->launch, whole->fibers[self->block], self->block, self->block + 1);
    if (outcome == CPU_STUCK && own_grid->is_stuck)
        outcome = CPU_STUCK_AT_GRID;
    atomic_compare_exchange_strong(&whole->outcome, &(cpu_outcome){CPU_DONE}, outcome);
}

static void run_on_fibers(void *context, uint64_t block)
{
    fiber_block self = {.whole = context, .block = block};
    if (self.whole->trap)
        fault_trap_run(self.whole->trap, enter_block, &self);
    else
        enter_block(&self);
}

void grid_fibers_free(grid_fibers *kept)
{
    for (size_t i = 0; i < kept->count; i++)
        fibers_free(kept->blocks[i]);
    free(kept->blocks);
    *kept = (grid_fibers){0};
}

static ww_status grid_fibers_reserve(grid_fibers *kept, size_t block_count, unsigned threads)
{
    if (kept->count != block_count) {
        grid_fibers_free(kept);
        kept->blocks = calloc(block_count, sizeof(fiber_set *));
        if (!kept->blocks)
            return FAIL_MEMORY();
        kept->count = block_count;
    }
    for (size_t i = 0; i < block_count; i++)
        WW_TRY(fibers_reserve(&kept->blocks[i], threads));
    return WW_OK;
}

ww_status cooperative_launch(cpu_entry entry, const cpu_launch *launch, grid_fibers *kept,
                             fault_trap *trap, cpu_outcome *outcome)
{
    size_t block_count = (size_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
    WW_TRY(grid_fibers_reserve(kept, block_count, threads));
    fiber_launch whole = {.entry = entry, .launch = *launch, .trap = trap, .fibers = kept->blocks};
    whole.launch.services.grid_barrier = meet_grid;
    bool is_stuck;
    WW_TRY(cooperative_run(block_count, run_on_fibers, NULL, &whole, &is_stuck));
    *outcome = whole.outcome;
    return WW_OK;
}
