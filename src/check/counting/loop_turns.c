/* Finding loops by watching. Each thread keeps its path from the kernel's start with the loops cut
 * out. A basic block that is on the path already begins a loop, whose body is the rest of it. */
#include "check/counting/loop_turns.h"

#include "base/random.h"

#include <string.h>

/* Up to the first, every turn is in the sample. Then each doubling has the second's number. */
enum { WHOLE_TURNS = 16, SAMPLES_IN_A_DOUBLING = 4 };

static const loop_turn outside_loops = {.weight = 1};

void loop_tracker_forget(loop_tracker *tracker)
{
    tracker->loop_count = 0;
    memset(tracker->loop_begun_at, 0, sizeof tracker->loop_begun_at);
    memset(tracker->loops_around, 0, sizeof tracker->loops_around);
}

void loop_tracker_begin_block(loop_tracker *tracker, uint64_t block, unsigned thread_count)
{
    for (unsigned thread = 0; thread < thread_count; thread++)
        tracker->threads[thread] =
            (thread_path){outside_loops, .seed = random_bits(block, thread / WARP_THREADS)};
}

static uint64_t bit_of(unsigned loop)
{
    return 1ULL << (loop - 1);
}

/* What is in a loop is in the loops around that one too. */
static void learn_loops_around(loop_tracker *tracker, unsigned basic_block, uint64_t loops)
{
    tracker->loops_around[basic_block] |= loops;
    unsigned own = tracker->loop_begun_at[basic_block];
    for (size_t i = 0; own > 0 && i < MOST_BASIC_BLOCKS; i++)
        if (tracker->loops_around[i] & bit_of(own))
            tracker->loops_around[i] |= loops;
}

static unsigned learn_loop(loop_tracker *tracker, unsigned thread, unsigned position)
{
    unsigned first = tracker->paths[position][thread];
    if (tracker->loop_begun_at[first] == 0)
        tracker->loop_begun_at[first] = (uint8_t)(tracker->loop_count++ % MOST_LOOPS + 1);
    unsigned loop = tracker->loop_begun_at[first];
    uint64_t loops = tracker->loops_around[first] | bit_of(loop);
    for (unsigned i = position; i < tracker->threads[thread].length; i++) {
        unsigned member = tracker->paths[i][thread];
        if (loops & ~tracker->loops_around[member])
            learn_loops_around(tracker, member, loops);
    }
    return loop;
}

static inline bool is_inside(const loop_tracker *tracker, const open_loop *open,
                             unsigned basic_block)
{
    return tracker->loops_around[basic_block] & bit_of(open->inside.loop);
}

static inline loop_turn turn_around(const loop_tracker *tracker, unsigned thread,
                                    unsigned basic_block)
{
    for (size_t depth = tracker->threads[thread].open_count; depth-- > 0;)
        if (is_inside(tracker, &tracker->open[depth][thread], basic_block))
            return tracker->open[depth][thread].inside;
    return outside_loops;
}

/* Late turns are sampled ever more thinly, at random places, so that no period in the kernel can
 * keep step with the sample. */
static inline loop_turn next_turn(const open_loop *open, uint8_t loop, uint64_t seed)
{
    uint32_t turn = open->turn;
    loop_turn next = {.loop = loop};
    if (open->outside.weight == 0)
        return next;
    uint32_t spacing =
        turn < WHOLE_TURNS ? 1 : (1U << (31 - __builtin_clz(turn))) / SAMPLES_IN_A_DOUBLING;
    uint64_t chosen = random_bits(seed ^ open->outside.key, turn & -spacing);
    if ((turn ^ chosen) & (spacing - 1))
        return next;
    next.key = random_bits(open->outside.key + loop, turn);
    next.weight = open->outside.weight * (float)spacing;
    return next;
}

/* Those that the thread has left make room. */
static void close_left_loops(loop_tracker *tracker, unsigned thread, unsigned basic_block)
{
    thread_path *path = &tracker->threads[thread];
    uint32_t kept = 0;
    for (size_t depth = 0; depth + 1 < path->open_count; depth++)
        if (is_inside(tracker, &tracker->open[depth][thread], basic_block))
            tracker->open[kept++][thread] = tracker->open[depth][thread];
    if (kept + 1 < MOST_OPEN_LOOPS)
        tracker->open[kept++][thread] = tracker->open[path->open_count - 1][thread];
    path->open_count = kept;
}

static void go_round(loop_tracker *tracker, unsigned thread, unsigned basic_block,
                     unsigned position)
{
    thread_path *path = &tracker->threads[thread];
    unsigned loop = learn_loop(tracker, thread, position);
    path->length = position + 1;
    while (path->open_count > 0 && tracker->open[path->open_count - 1][thread].position > position)
        path->open_count--;
    if (path->open_count == 0 || tracker->open[path->open_count - 1][thread].position < position) {
        if (path->open_count == MOST_OPEN_LOOPS)
            close_left_loops(tracker, thread, basic_block);
        loop_turn outside = turn_around(tracker, thread, basic_block);
        tracker->open[path->open_count++][thread] = (open_loop){position, .outside = outside};
    }
    open_loop *open = &tracker->open[path->open_count - 1][thread];
    open->turn++;
    path->now = open->inside = next_turn(open, (uint8_t)loop, path->seed);
}

bool loop_tracker_enter(loop_tracker *tracker, unsigned thread, unsigned basic_block)
{
    thread_path *path = &tracker->threads[thread];
    unsigned position = tracker->positions[basic_block][thread];
    if (position < path->length && tracker->paths[position][thread] == basic_block) {
        go_round(tracker, thread, basic_block, position);
        return true;
    }
    tracker->positions[basic_block][thread] = (uint16_t)path->length;
    tracker->paths[path->length++][thread] = (uint16_t)basic_block;
    path->now = turn_around(tracker, thread, basic_block);
    return false;
}
