/* Running a block's threads, and telling the observers of each access, barrier and fence. */
#include "check/engine.h"

#include "backend/cpu/cooperative.h"
#include "check/locate.h"

#include <sched.h>
#include <string.h>

enum { STEPS_BETWEEN_CLOCKS = 4096, POLLS_IN_A_TURN = 1024 };

#define TELL(listeners, event, ...)                                                                \
    for (const listener *each = (listeners); each->calls; each++)                                  \
        if (each->calls->event)                                                                    \
    each->calls->event(runner, each->state, __VA_ARGS__)

static flag_place place_of(const memory_event *event)
{
    return (flag_place){(uintptr_t)event->address, space_is_shared(event->array->space)};
}

static bool acquires(thread_access access)
{
    return access.kind == CPU_ATOMIC || (access.kind == CPU_READ && access.is_volatile);
}

static bool may_be_shared_lock(const memory_event *event)
{
    return event->access.kind == CPU_ATOMIC && event->size_bytes == sizeof(uint32_t) &&
           space_is_shared(event->array->space);
}

/* The block that is waited for may need this core. */
static void note_poll(block_runner *runner, const unsigned char *address)
{
    runner->poll_count = address == runner->polled ? runner->poll_count + 1 : 1;
    runner->polled = address;
    if (runner->poll_count % POLLS_IN_A_TURN == 0)
        sched_yield();
}

static void tell_access_done(block_runner *runner, memory_event *event)
{
    if (acquires(event->access))
        fences_acquire(runner->order, event->access.thread, place_of(event));
    if (event->access.kind == CPU_READ)
        note_poll(runner, event->address);
    if (may_be_shared_lock(event)) {
        uint32_t value;
        memcpy(&value, event->address, sizeof value);
        if (value != runner->value_before)
            fences_note_shared_change(runner->order, event->access.thread,
                                      (uintptr_t)event->address, runner->value_before, value);
    }
    TELL(runner->access_listeners[event->array->space], access_done, event);
    /* A release is known by its time, which no later access may share. */
    runner->order->now += event->is_release;
    event->array = NULL;
    runner->may_be_copy = false;
}

/* A hook comes before its access, so only the next event shows that the access has been made. */
static inline void finish_access(block_runner *runner)
{
    if (runner->unfinished.array)
        tell_access_done(runner, &runner->unfinished);
}

/* Code in lock step may be waiting for a thread of another block that was stopped. */
static void read_clock(block_runner *runner)
{
    const checked_launch *launch = runner->launch;
    finish_access(runner);
    runner->steps_to_clock = STEPS_BETWEEN_CLOCKS;
    runner->has_stopped_thread |= launch->is_lock_step && launch->log->has_stopped_thread;
    runner->is_out_of_time =
        ww_host_time_ns() > runner->deadline_ns || ordering_is_spent(runner->order);
    if (runner->is_out_of_time || (launch->is_lock_step && runner->has_stopped_thread))
        fibers_end_block(runner->fibers);
}

/* One less than the return address is within the call. */
static uint32_t code_of(const block_runner *runner, void *const *frame)
{
    return (uint32_t)((uintptr_t)frame[1] - runner->launch->module->image_start - 1);
}

static thread_access caller_of(const block_runner *runner, void *const *frame)
{
    return (thread_access){.code = code_of(runner, frame),
                           .thread = (uint16_t)fibers_current(runner->fibers)};
}

static inline thread_state *enter(block_runner *runner)
{
    finish_access(runner);
    if (runner->steps_to_clock-- == 0)
        read_clock(runner);
    return &runner->threads[fibers_current(runner->fibers)];
}

static void resume_after_meeting(block_runner *runner, thread_state *self)
{
    finish_access(runner);
    if (runner->has_stopped_thread)
        fibers_end_block(runner->fibers);
    self->doing = THREAD_RUNNING;
}

/* Returns whether every observer let it pass. */
static inline bool tell_access(block_runner *runner, const memory_event *event)
{
    for (const listener *each = runner->access_listeners[event->array->space]; each->calls; each++)
        if (each->calls->access && !each->calls->access(runner, each->state, event))
            return false;
    return true;
}

static void pass_access_on(block_runner *runner, memory_event *event)
{
    thread_access access = event->access;
    if (access.kind == CPU_READ && !access.is_volatile) {
        tell_access(runner, event);
        return;
    }
    if (access.kind != CPU_READ)
        event->is_release = fences_release(runner->order, access.thread, place_of(event),
                                           access.kind == CPU_ATOMIC || access.is_volatile);
    if (!tell_access(runner, event))
        return;
    runner->unfinished = *event;
    runner->may_be_copy = access.kind == CPU_WRITE && !runner->launch->is_lock_step;
    if (may_be_shared_lock(event))
        memcpy(&runner->value_before, event->address, sizeof runner->value_before);
}

static void on_access(void *host, const void *address, unsigned long size, cpu_access kind,
                      void *frame)
{
    static const region locals = {.space = SPACE_LOCAL};
    block_runner *runner = host;
    /* Counts leave out a thread's own arrays, which may be most of its accesses. */
    if (runner->mode == WATCH_COUNTS && fibers_own_address(runner->fibers, address))
        return;
    /* For a copy of a struct, the hook of the write and that of the read both come first. */
    if (runner->may_be_copy && kind == CPU_READ)
        runner->may_be_copy = false;
    else
        enter(runner);
    memory_event event = {.address = address,
                          .size_bytes = size & CPU_SIZE_BITS,
                          .access = {code_of(runner, frame),
                                     (uint16_t)fibers_current(runner->fibers), (uint8_t)kind,
                                     size & CPU_VOLATILE, size & CPU_BLOCK_SCOPE},
                          .may_be_unaligned = size & CPU_ANY_ALIGNMENT,
                          .is_comparing = size & CPU_COMPARES,
                          .is_integer_atomic = size & CPU_OF_INTEGER,
                          .is_replacing = size & CPU_REPLACES};
    if (kind == CPU_READ_EXITED_LANE) {
        TELL(runner->listeners, exited_lane, event.access, (unsigned)size);
        return;
    }
    if (event.size_bytes == 0 ||
        (uintptr_t)address - (uintptr_t)runner->launch->parameters < PARAMETER_LIMIT_BYTES)
        return;
    if (fibers_own_address(runner->fibers, address)) {
        event.array = &locals;
        tell_access(runner, &event);
        return;
    }
    if (runner->launch->is_lock_step) {
        fiber_services.converge(runner->fibers, 0, frame);
        finish_access(runner);
    }
    if (locate_access(runner, &event)) {
        runner->threads[event.access.thread].has_just_returned = false;
        pass_access_on(runner, &event);
    }
}

static int on_barrier(void *host, int vote, int site, void *frame)
{
    block_runner *runner = host;
    thread_state *self = enter(runner);
    thread_access who = caller_of(runner, frame);
    *self = (thread_state){site, who.code, .doing = THREAD_AT_BARRIER};
    unsigned opened = runner->barriers_opened;
    int votes = fiber_services.barrier(runner->fibers, vote, site, frame);
    if (runner->barriers_opened == opened) {
        finish_access(runner);
        runner->barriers_opened++;
        TELL(runner->listeners, barrier, who);
        ordering_pass_barrier(runner->order);
    }
    resume_after_meeting(runner, self);
    return votes;
}

static cpu_lanes on_exchange(void *host, unsigned mask, unsigned long long value, void *frame)
{
    block_runner *runner = host;
    thread_state *self = enter(runner);
    thread_access who = caller_of(runner, frame);
    *self = (thread_state){0, who.code, mask, THREAD_EXCHANGING, false};
    TELL(runner->listeners, exchange, who, mask);
    cpu_lanes met = fiber_services.exchange(runner->fibers, mask, value, frame);
    resume_after_meeting(runner, self);
    /* The lowest lane goes on first. */
    if ((unsigned)__builtin_ctz(met.lanes) == who.thread % WARP_THREADS)
        ordering_join_lanes(runner->order, who.thread / WARP_THREADS, met.lanes);
    return met;
}

static unsigned on_converge(void *host, int site, void *frame)
{
    block_runner *runner = host;
    enter(runner);
    return fiber_services.converge(runner->fibers, site, frame);
}

/* A thread yields when it waits for another, which may be the one that was stopped. */
static void on_yield(void *host)
{
    block_runner *runner = host;
    enter(runner);
    if (runner->launch->log->has_stopped_thread)
        runner_stop_thread(runner);
    fiber_services.yield(runner->fibers);
}

static void on_leave(void *host)
{
    enter(host)->has_just_returned = true;
}

static void on_fence(void *host, cpu_fence_scope scope)
{
    block_runner *runner = host;
    enter(runner);
    fences_note_fence(runner->order, fibers_current(runner->fibers), scope);
}

static void on_overrun(void *host, const cpu_overrun *found, void *frame)
{
    block_runner *runner = host;
    enter(runner);
    TELL(runner->listeners, overrun, caller_of(runner, frame), found);
}

static void on_declare(void *host, void *address, unsigned long size, unsigned long lane_size,
                       const char *name, void *frame)
{
    block_runner *runner = host;
    enter(runner);
    thread_access who = caller_of(runner, frame);
    TELL(runner->listeners, declare, who.thread,
         (local_variable){name, address, size, lane_size, who.code});
}

void engine_enter_basic_block(void *host, void *frame)
{
    block_runner *runner = host;
    enter(runner);
    TELL(runner->listeners, basic_block, caller_of(runner, frame));
}

/* A block that is replayed, or only counted, runs alone. */
static void on_grid_barrier(void *host)
{
    block_runner *runner = host;
    enter(runner);
    if ((runner->mode & (WATCH_ALL | WATCH_BOUNDS)) && !cooperative_wait()) {
        runner->has_stopped_thread = true;
        fibers_end_block(runner->fibers);
    }
}

static int on_block(void *host, unsigned count, void (*body)(unsigned thread))
{
    block_runner *runner = host;
    runner->thread_count = count;
    runner->is_out_of_time = runner->has_stopped_thread = runner->has_unset_read = false;
    memset(runner->threads, 0, round_up(count, WARP_THREADS) * sizeof *runner->threads);
    ordering_begin_block(runner->order, runner->block);
    for (const listener *each = runner->listeners; each->calls; each++)
        if (each->calls->begin_block)
            each->calls->begin_block(runner, each->state);
    int has_ended_early = fiber_services.run_block(runner->fibers, count, body);
    finish_access(runner);
    bool is_stuck = has_ended_early && !runner->is_out_of_time && !runner->has_stopped_thread;
    TELL(runner->listeners, end_block, is_stuck);
    return has_ended_early;
}

const cpu_services engine_services = {.run_block = on_block,
                                      .barrier = on_barrier,
                                      .exchange = on_exchange,
                                      .converge = on_converge,
                                      .yield = on_yield,
                                      .access = on_access,
                                      .leave = on_leave,
                                      .fence = on_fence,
                                      .overrun = on_overrun,
                                      .declare = on_declare,
                                      .grid_barrier = on_grid_barrier};
