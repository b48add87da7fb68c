/* Each barrier and warp operation against the threads that should take part. */
#include "check/observers/observers.h"

static thread_access place_of(const block_runner *runner, const thread_state *thread)
{
    return (thread_access){.code = thread->code, .thread = (uint16_t)(thread - runner->threads)};
}

/* GPUs since Volta do not wait for a thread that has ended. One that left by `return` is taken to
 * have meant that; one that went round the barrier is not. */
static void on_barrier(block_runner *runner, void *state, thread_access first)
{
    (void)state;
    bool is_reported[DEFECT_EARLY_RETURN + 1] = {false};
    int site = runner->threads[first.thread].site;
    for (const thread_state *other = runner->threads;
         other < runner->threads + runner->thread_count; other++) {
        bool is_waiting = other->doing == THREAD_AT_BARRIER;
        if (is_waiting && other->site == site)
            continue;
        defect_kind kind = is_waiting                 ? DEFECT_SPLIT_BARRIER
                           : other->has_just_returned ? DEFECT_EARLY_RETURN
                                                      : DEFECT_SKIPPED_BARRIER;
        thread_access second = place_of(runner, other);
        second.code = is_waiting ? second.code : 0;
        if (!is_reported[kind])
            runner_report(runner, (defect){kind, .first = first, .second = second});
        is_reported[kind] = true;
    }
}

static void on_exchange(block_runner *runner, void *state, thread_access who, unsigned mask)
{
    (void)state;
    if (!(mask >> who.thread % WARP_THREADS & 1))
        runner_report(runner, (defect){DEFECT_BAD_MASK, .first = who, .mask = mask});
}

static void on_exited_lane(block_runner *runner, void *state, thread_access who, unsigned lane)
{
    (void)state;
    runner_report(runner,
                  (defect){DEFECT_EXITED_LANE, .first = who, .second.thread = (uint16_t)lane});
}

static void end_block(block_runner *runner, void *state, bool is_stuck)
{
    (void)state;
    if (!is_stuck)
        return;
    const thread_state *waiter = runner->threads;
    while (waiter->doing != THREAD_EXCHANGING)
        waiter++;
    const thread_state *warp = waiter - (waiter - runner->threads) % WARP_THREADS;
    const thread_state *awaited = waiter;
    for (unsigned lane = WARP_THREADS; lane-- > 0;) {
        bool is_elsewhere =
            warp[lane].doing == THREAD_AT_BARRIER ||
            (warp[lane].doing == THREAD_EXCHANGING && warp[lane].mask != waiter->mask);
        if ((waiter->mask >> lane & 1) && is_elsewhere)
            awaited = &warp[lane];
    }
    runner_report(runner, (defect){DEFECT_DEADLOCK, .first = place_of(runner, waiter),
                                   .second = place_of(runner, awaited), .mask = waiter->mask});
}

const observer barriers_observer = {.modes = WATCH_ALL,
                                    .end_block = end_block,
                                    .barrier = on_barrier,
                                    .exchange = on_exchange,
                                    .exited_lane = on_exited_lane};
