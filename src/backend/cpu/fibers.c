/* The threads of one block as fibers. They form a ring, and each runs until its next barrier, so
 * when a fiber's turn comes again all the others have arrived or returned. */

/* The fortified longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE

#include "backend/cpu/fibers.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* A CUDA thread may have 512 KiB of local memory. The odd part staggers the tops of the stacks,
 * which would otherwise all fall in the same cache sets. Guard pages between them would use up
 * vm.max_map_count on a large machine. */
enum { STACK_BYTES = (576 << 10) + 320 };

typedef struct fiber {
    jmp_buf resume;
    struct fiber *next;
    struct fiber *previous;
    unsigned barriers_passed;
    bool has_started;
} fiber;

typedef struct ballot {
    unsigned barrier;
    int votes;
} ballot;

struct fiber_set {
    unsigned capacity;
    char *stacks;
    void (*body)(unsigned thread);
    fiber *current;
    jmp_buf caller;
    ucontext_t starter;
    /* Some fibers reach the next barrier before the others have read this one's votes. */
    ballot ballots[2];
    fiber fibers[];
};

/* makecontext() passes only ints. */
static _Thread_local fiber_set *starting_set;

ww_status fibers_reserve(fiber_set **set, unsigned count)
{
    if (*set && (*set)->capacity >= count)
        return WW_OK;
    fibers_free(*set);
    *set = calloc(1, sizeof(fiber_set) + count * sizeof(fiber));
    if (!*set)
        return FAIL_MEMORY();
    size_t size_bytes = (size_t)count * STACK_BYTES;
    char *stacks = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stacks == MAP_FAILED)
        return FAIL(WW_ERROR_MEMORY, "cannot reserve stacks for a block of %u threads", count);
    madvise(stacks, size_bytes, MADV_NOHUGEPAGE);
    (*set)->stacks = stacks;
    (*set)->capacity = count;
    return WW_OK;
}

void fibers_free(fiber_set *set)
{
    if (set && set->stacks)
        munmap(set->stacks, (size_t)set->capacity * STACK_BYTES);
    free(set);
}

static void fiber_main(void);

static _Noreturn void start(fiber_set *set)
{
    getcontext(&set->starter);
    set->starter.uc_stack.ss_sp = set->stacks + (set->current - set->fibers) * STACK_BYTES;
    set->starter.uc_stack.ss_size = STACK_BYTES;
    set->current->has_started = true;
    starting_set = set;
    makecontext(&set->starter, fiber_main, 0);
    setcontext(&set->starter);
    __builtin_unreachable();
}

/* Saves the running code in `from` and resumes `target`, or with NULL the block's caller. */
static void switch_to(fiber_set *set, jmp_buf from, fiber *target)
{
    if (_setjmp(from) != 0)
        return;
    set->current = target;
    if (target && !target->has_started)
        start(set);
    _longjmp(target ? target->resume : set->caller, 1);
}

/* A fiber never ends: it parks, and runs the same thread of the next block. */
static void fiber_main(void)
{
    fiber_set *set = starting_set;
    fiber *self = set->current;
    for (;;) {
        set->body((unsigned)(self - set->fibers));
        self->previous->next = self->next;
        self->next->previous = self->previous;
        switch_to(set, self->resume, self->next == self ? NULL : self->next);
    }
}

void fibers_run(void *opaque_set, unsigned count, void (*body)(unsigned thread))
{
    fiber_set *set = opaque_set;
    for (unsigned i = 0; i < count; i++) {
        set->fibers[i].next = &set->fibers[i + 1 < count ? i + 1 : 0];
        set->fibers[i].previous = &set->fibers[i > 0 ? i - 1 : count - 1];
        set->fibers[i].barriers_passed = 0;
    }
    set->body = body;
    set->ballots[0] = (ballot){0, 0};
    set->ballots[1] = (ballot){1, 0};
    switch_to(set, set->caller, &set->fibers[0]);
}

int fibers_barrier(void *opaque_set, int vote)
{
    fiber_set *set = opaque_set;
    fiber *self = set->current;
    unsigned barrier = self->barriers_passed++;
    ballot *box = &set->ballots[barrier % 2];
    if (box->barrier != barrier)
        *box = (ballot){barrier, 0};
    box->votes += vote != 0;
    switch_to(set, self->resume, self->next);
    return box->votes;
}
