/* The threads of one block as fibers. A lane runs until it has to wait. When no lane of a warp can
 * run, those that wait for each other are released; when no warp can, the barrier opens. */

/* The fortified longjmp refuses to change stacks. */
#undef _FORTIFY_SOURCE /* NOLINT(clang-diagnostic-reserved-macro-identifier) */

#include "backend/cpu/fibers.h"

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The compiler's own pair saves three words, and takes a third of the C library's time. */
#if defined(__x86_64__)
typedef void *resume_point[5];
#define SAVE_POINT(point) __builtin_setjmp(point)
#define JUMP_TO(point) __builtin_longjmp(point, 1)
#else
typedef jmp_buf resume_point;
#define SAVE_POINT(point) _setjmp(point)
#define JUMP_TO(point) _longjmp(point, 1)
#endif

/* A CUDA thread may have 512 KiB of local memory. The odd part staggers the tops of the stacks,
 * which would otherwise all fall in the same cache sets. Guard pages between them would use up
 * vm.max_map_count on a large machine. */
enum { STACK_BYTES = (576 << 10) + 320 };

/* A warp that never reaches a barrier may be waiting for another, so each has a turn. */
enum { LANES = 32, MOST_WARPS = 32, RELEASES_IN_A_TURN = 256, DEEPEST_PLACE = 24 };

typedef struct fiber {
    resume_point resume;
    bool has_started;
    unsigned mask; /* that it waits for, and then the lanes that it was released with */
    unsigned long long value;
    const char *frame; /* where on its stack it last waited */
} fiber;

/* Return addresses, the innermost first. */
typedef struct place {
    unsigned depth;
    uintptr_t calls[DEEPEST_PLACE];
} place;

/* Each running lane is in one of these masks. */
typedef struct warp {
    unsigned ready;
    unsigned at_barrier;
    unsigned exchanging;
    unsigned converging;
    unsigned yielding;
    unsigned long long values[LANES];
} warp;

struct fiber_set {
    unsigned capacity;
    char *stacks;
    place *places;
    void (*body)(unsigned thread);
    unsigned current;
    unsigned warp_count;
    unsigned releases;
    int votes;
    int last_votes;
    bool is_stuck;
    resume_point caller;
    ucontext_t starter;
    warp warps[MOST_WARPS];
    fiber fibers[];
};

enum { NO_FIBER = ~0U >> 1 };

#define EACH_LANE(lane, mask)                                                                      \
    for (unsigned left = (mask), lane; left && ((lane) = (unsigned)__builtin_ctz(left), true);     \
         left &= left - 1)

/* makecontext() passes only ints. */
static _Thread_local fiber_set *starting_set;

ww_status fibers_reserve(fiber_set **set, unsigned count)
{
    if (*set && (*set)->capacity >= count)
        return WW_OK;
    fibers_free(*set);
    *set = calloc(1, sizeof(fiber_set) + count * sizeof(fiber));
    if (!*set || !((*set)->places = calloc(count, sizeof(place))))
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
    if (!set)
        return;
    if (set->stacks)
        munmap(set->stacks, (size_t)set->capacity * STACK_BYTES);
    free(set->places);
    free(set);
}

unsigned fibers_current(const fiber_set *set)
{
    return set->current;
}

static bool is_on_stack(const fiber_set *set, const void *address)
{
    uintptr_t stack = (uintptr_t)set->stacks + (size_t)set->current * STACK_BYTES;
    return (uintptr_t)address - stack < STACK_BYTES;
}

bool fibers_own_address(const fiber_set *set, const void *address)
{
    return is_on_stack(set, address) ||
           (uintptr_t)address - (uintptr_t)set->warps < sizeof set->warps;
}

/* A lane that has exited is not waited for. */
static void release_exchanges(warp *lanes, fiber *fibers)
{
    unsigned running = lanes->at_barrier | lanes->exchanging | lanes->converging | lanes->yielding;
    for (unsigned unseen = lanes->exchanging; unseen;) {
        unsigned mask = fibers[__builtin_ctz(unseen)].mask;
        unsigned group = 0;
        EACH_LANE (lane, unseen)
            group |= (unsigned)(fibers[lane].mask == mask) << lane;
        unseen &= ~group;
        if (mask & running & ~group)
            continue;
        EACH_LANE (lane, group) {
            lanes->values[lane] = fibers[lane].value;
            fibers[lane].mask = group;
        }
        lanes->ready |= group;
    }
    lanes->exchanging &= ~lanes->ready;
}

/* Unoptimised code lies in the order of its source, so the lanes that are behind go first, and the
 * others wait where the branches join, as on a GPU. */
static int compare_places(const place *first, const place *second)
{
    for (unsigned level = 1; level <= first->depth && level <= second->depth; level++) {
        uintptr_t one = first->calls[first->depth - level];
        uintptr_t other = second->calls[second->depth - level];
        if (one != other)
            return one < other ? -1 : 1;
    }
    return 0;
}

static void release_earliest(warp *lanes, fiber *fibers, const place *places)
{
    const place *earliest = &places[__builtin_ctz(lanes->converging)];
    unsigned group = 0;
    EACH_LANE (lane, lanes->converging) {
        int order = compare_places(&places[lane], earliest);
        if (order < 0) {
            earliest = &places[lane];
            group = 0;
        }
        group |= (unsigned)(order <= 0) << lane;
    }
    EACH_LANE (lane, group)
        fibers[lane].mask = group;
    lanes->ready = group;
    lanes->converging &= ~group;
}

/* Returns whether the warp keeps its turn. */
static bool release_in_warp(fiber_set *set, unsigned index)
{
    warp *lanes = &set->warps[index];
    if (lanes->exchanging)
        release_exchanges(lanes, set->fibers + index * LANES);
    if (!lanes->ready && lanes->converging)
        release_earliest(lanes, set->fibers + index * LANES, set->places + index * LANES);
    if (lanes->ready)
        return ++set->releases % RELEASES_IN_A_TURN != 0;
    lanes->ready = lanes->yielding;
    lanes->yielding = 0;
    return false;
}

static bool open_barrier(fiber_set *set)
{
    unsigned waiting = 0;
    for (unsigned i = 0; i < set->warp_count; i++) {
        set->is_stuck |= set->warps[i].exchanging != 0;
        waiting |= set->warps[i].ready = set->warps[i].at_barrier;
        set->warps[i].at_barrier = 0;
    }
    set->last_votes = set->votes;
    set->votes = 0;
    return waiting && !set->is_stuck;
}

static unsigned choose_warp(fiber_set *set)
{
    unsigned index = set->current / LANES;
    if (release_in_warp(set, index))
        return index;
    for (unsigned i = 0; i < set->warp_count; i++) {
        index = index + 1 < set->warp_count ? index + 1 : 0;
        if (set->warps[index].ready)
            return index;
    }
    if (!open_barrier(set))
        return NO_FIBER;
    for (index = 0; !set->warps[index].ready;)
        index++;
    return index;
}

static inline unsigned choose_fiber(fiber_set *set)
{
    unsigned index = set->current / LANES;
    if (!set->warps[index].ready && (index = choose_warp(set)) == NO_FIBER)
        return NO_FIBER;
    unsigned *ready = &set->warps[index].ready;
    unsigned lane = (unsigned)__builtin_ctz(*ready);
    *ready &= *ready - 1;
    return index * LANES + lane;
}

static void fiber_main(void);

static _Noreturn void start(fiber_set *set)
{
    getcontext(&set->starter);
    set->starter.uc_stack.ss_sp = set->stacks + (size_t)set->current * STACK_BYTES;
    set->starter.uc_stack.ss_size = STACK_BYTES;
    set->fibers[set->current].has_started = true;
    starting_set = set;
    makecontext(&set->starter, fiber_main, 0);
    setcontext(&set->starter);
    __builtin_unreachable();
}

/* Resumes a fiber, or with NO_FIBER the block's caller. Were it to make a call, the processor would
 * mispredict each return after it, so the usual way out is the jump here. */
#define RESUME(set, target)                                                                        \
    do {                                                                                           \
        if ((target) == NO_FIBER)                                                                  \
            JUMP_TO((set)->caller);                                                                \
        (set)->current = (target);                                                                 \
        if (!(set)->fibers[target].has_started)                                                    \
            start(set);                                                                            \
        JUMP_TO((set)->fibers[target].resume);                                                     \
    } while (0)

static __attribute__((noinline)) void switch_to(fiber_set *set, resume_point from, unsigned target)
{
    if (SAVE_POINT(from) == 0)
        RESUME(set, target);
}

/* A block's stacks overflow the first cache and the TLB, and threads mostly run in order. GCC drops
 * a call of a function that only prefetches. */
static inline __attribute__((always_inline)) void prefetch_later_stack(const fiber_set *set)
{
    enum { THREADS_AHEAD = 2, LINE_BYTES = 64 };
    unsigned later = set->current + THREADS_AHEAD;
    const char *frame = later < set->capacity ? set->fibers[later].frame : NULL;
    if (!frame)
        return;
    __builtin_prefetch(frame - 2 * (ptrdiff_t)LINE_BYTES);
    __builtin_prefetch(frame - LINE_BYTES);
    __builtin_prefetch(frame);
    __builtin_prefetch(frame + LINE_BYTES);
    __builtin_prefetch(frame + 2 * (ptrdiff_t)LINE_BYTES);
}

static inline void wait_turn(fiber_set *set)
{
    fiber *self = &set->fibers[set->current];
    self->frame = __builtin_frame_address(0);
    prefetch_later_stack(set);
    switch_to(set, self->resume, choose_fiber(set));
}

/* A fiber never ends: it parks, and runs the same thread of the next block. */
static void fiber_main(void)
{
    fiber_set *set = starting_set;
    for (;;) {
        set->body(set->current);
        wait_turn(set);
    }
}

_Noreturn void fibers_end_thread(fiber_set *set)
{
    set->fibers[set->current].has_started = false;
    wait_turn(set);
    __builtin_unreachable();
}

_Noreturn void fibers_end_block(fiber_set *set)
{
    set->is_stuck = true;
    switch_to(set, set->fibers[set->current].resume, NO_FIBER);
    __builtin_unreachable();
}

static int run_block(void *host, unsigned count, void (*body)(unsigned thread))
{
    fiber_set *set = host;
    for (unsigned i = 0; set->is_stuck && i < set->capacity; i++)
        set->fibers[i].has_started = false;
    set->is_stuck = false;
    set->body = body;
    set->votes = 0;
    set->current = 0;
    set->warp_count = (count + LANES - 1) / LANES;
    for (unsigned i = 0; i < set->warp_count; i++) {
        warp *lanes = &set->warps[i];
        lanes->ready = count - i * LANES >= LANES ? ~0U : (1U << count % LANES) - 1;
        lanes->at_barrier = lanes->exchanging = lanes->converging = lanes->yielding = 0;
    }
    switch_to(set, set->caller, choose_fiber(set));
    return set->is_stuck;
}

static unsigned own_bit(const fiber_set *set)
{
    return 1U << set->current % LANES;
}

static int barrier(void *host, int vote, int site, void *frame)
{
    (void)site;
    (void)frame;
    fiber_set *set = host;
    set->votes += vote != 0;
    set->warps[set->current / LANES].at_barrier |= own_bit(set);
    wait_turn(set);
    return set->last_votes;
}

static cpu_lanes exchange(void *host, unsigned mask, unsigned long long value, void *frame)
{
    (void)frame;
    fiber_set *set = host;
    fiber *self = &set->fibers[set->current];
    warp *lanes = &set->warps[set->current / LANES];
    self->mask = mask;
    self->value = value;
    lanes->exchanging |= own_bit(set);
    wait_turn(set);
    return (cpu_lanes){self->mask, lanes->values};
}

/* A frame holds the one before it, and then its return address. The chain leaves the kernel's
 * code, which keeps frame pointers, at a frame that fiber_main() called. */
static void find_place(const fiber_set *set, void *const *frame, place *found)
{
    for (found->depth = 0; found->depth < DEEPEST_PLACE; frame = frame[0]) {
        found->calls[found->depth++] = (uintptr_t)frame[1];
        if (!is_on_stack(set, frame[0]) || (void *const *)frame[0] <= frame)
            return;
    }
}

static unsigned converge(void *host, int site, void *frame)
{
    fiber_set *set = host;
    fiber *self = &set->fibers[set->current];
    place *here = &set->places[set->current];
    here->depth = 1;
    here->calls[0] = (uintptr_t)site;
    if (frame)
        find_place(set, frame, here);
    set->warps[set->current / LANES].converging |= own_bit(set);
    wait_turn(set);
    return self->mask;
}

static void yield(void *host)
{
    fiber_set *set = host;
    set->warps[set->current / LANES].yielding |= own_bit(set);
    wait_turn(set);
}

static void step(void *host, const void *address, unsigned long size, cpu_access kind, void *frame)
{
    (void)size;
    (void)kind;
    if (!fibers_own_address(host, address))
        converge(host, 0, frame);
}

const cpu_services fiber_services = {.run_block = run_block,
                                     .barrier = barrier,
                                     .exchange = exchange,
                                     .converge = converge,
                                     .yield = yield,
                                     .access = step};
