#include "check/engine.h"

#include "check/fences.h"
#include "check/locate.h"
#include "check/observers/observers.h"

#include <sched.h>
#include <string.h>

enum { STEPS_BETWEEN_CLOCKS = 4096, POLLS_IN_A_TURN = 1024 };

/* Bounds come first, and keep a stray access from the others. */
static const observer *const checking_observers[] = {
    &bounds_observer,   &subscripts_observer,   &races_observer,   &unwritten_shared_observer,
    &barriers_observer, &unset_locals_observer, &traffic_observer, NULL};
static const observer *const replaying_observers[] = {
    &bounds_observer, &subscripts_observer, &unset_locals_observer, &write_digest_observer, NULL};

#define TELL(listeners, event, ...)                                                                \
    for (const listener *each = (listeners); each->calls; each++)                                  \
        if (each->calls->event)                                                                    \
    each->calls->event(watch, each->state, __VA_ARGS__)

static void append_listener(listener *list, listener added)
{
    while (list->calls)
        list++;
    *list = added;
}

static ww_status add_listener(watcher *watch, const observer *calls)
{
    listener added = {calls, calloc(1, larger(calls->state_bytes, 1))};
    if (!added.state)
        return FAIL_MEMORY();
    append_listener(watch->listeners, added);
    for (size_t space = 0; space < SPACE_COUNT; space++)
        if (calls->spaces >> space & 1)
            append_listener(watch->access_listeners[space], added);
    return WW_OK;
}

ww_status engine_create_watchers(bool is_replay, watcher **watchers)
{
    ordering *orders;
    WW_TRY(orderings_create(host_thread_count(), &orders));
    *watchers = calloc(host_thread_count(), sizeof **watchers);
    if (!*watchers)
        return FAIL_MEMORY();
    const observer *const *observers = is_replay ? replaying_observers : checking_observers;
    for (size_t i = 0; i < host_thread_count(); i++) {
        (*watchers)[i].order = &orders[i];
        for (size_t j = 0; observers[j]; j++)
            WW_TRY(add_listener(&(*watchers)[i], observers[j]));
    }
    return WW_OK;
}

void engine_begin_launch(watcher *watchers, const watched_launch *launch)
{
    orderings_begin_launch(watchers->order, host_thread_count());
    for (size_t i = 0; i < host_thread_count(); i++)
        watchers[i].launch = launch;
    for (const listener *each = watchers->listeners; each->calls; each++)
        if (each->calls->begin_launch)
            each->calls->begin_launch(launch);
}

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
static void note_poll(watcher *watch, const unsigned char *address)
{
    watch->poll_count = address == watch->polled ? watch->poll_count + 1 : 1;
    watch->polled = address;
    if (watch->poll_count % POLLS_IN_A_TURN == 0)
        sched_yield();
}

static void tell_access_done(watcher *watch, memory_event *event)
{
    if (acquires(event->access))
        fences_acquire(watch->order, event->access.thread, place_of(event));
    if (event->access.kind == CPU_READ)
        note_poll(watch, event->address);
    if (may_be_shared_lock(event)) {
        uint32_t value;
        memcpy(&value, event->address, sizeof value);
        if (value != watch->value_before)
            fences_note_shared_change(watch->order, event->access.thread, (uintptr_t)event->address,
                                      watch->value_before, value);
    }
    TELL(watch->access_listeners[event->array->space], access_done, event);
    /* A release is known by its time, which no later access may share. */
    watch->order->now += event->is_release;
    event->array = NULL;
    watch->may_be_copy = false;
}

/* A hook comes before its access, so only the next event shows that the access has been made. */
static inline void finish_access(watcher *watch)
{
    if (watch->unfinished.array)
        tell_access_done(watch, &watch->unfinished);
}

/* Code in lock step may be waiting for a thread of another block that was stopped. */
static void read_clock(watcher *watch)
{
    const watched_launch *launch = watch->launch;
    finish_access(watch);
    watch->steps_to_clock = STEPS_BETWEEN_CLOCKS;
    watch->has_stopped_thread |= launch->is_lock_step && launch->log->has_stopped_thread;
    watch->is_out_of_time =
        ww_host_time_ns() > watch->deadline_ns || ordering_is_spent(watch->order);
    if (watch->is_out_of_time || (launch->is_lock_step && watch->has_stopped_thread))
        fibers_end_block(watch->fibers);
}

/* One less than the return address is within the call. */
static uint32_t code_of(const watcher *watch, void *const *frame)
{
    return (uint32_t)((uintptr_t)frame[1] - watch->launch->module->image_start - 1);
}

static thread_access caller_of(const watcher *watch, void *const *frame)
{
    return (thread_access){.code = code_of(watch, frame),
                           .thread = (uint16_t)fibers_current(watch->fibers)};
}

static inline thread_state *enter(watcher *watch)
{
    finish_access(watch);
    if (watch->steps_to_clock-- == 0)
        read_clock(watch);
    return &watch->threads[fibers_current(watch->fibers)];
}

static void resume_after_meeting(watcher *watch, thread_state *self)
{
    finish_access(watch);
    if (watch->has_stopped_thread)
        fibers_end_block(watch->fibers);
    self->doing = THREAD_RUNNING;
}

/* Returns whether every observer let it pass. */
static inline bool tell_access(watcher *watch, const memory_event *event)
{
    for (const listener *each = watch->access_listeners[event->array->space]; each->calls; each++)
        if (each->calls->access && !each->calls->access(watch, each->state, event))
            return false;
    return true;
}

static void watch_access(watcher *watch, memory_event *event)
{
    thread_access access = event->access;
    if (access.kind == CPU_READ && !access.is_volatile) {
        tell_access(watch, event);
        return;
    }
    if (access.kind != CPU_READ)
        event->is_release = fences_release(watch->order, access.thread, place_of(event),
                                           access.kind == CPU_ATOMIC || access.is_volatile);
    if (!tell_access(watch, event))
        return;
    watch->unfinished = *event;
    watch->may_be_copy = access.kind == CPU_WRITE && !watch->launch->is_lock_step;
    if (may_be_shared_lock(event))
        memcpy(&watch->value_before, event->address, sizeof watch->value_before);
}

static void on_access(void *host, const void *address, unsigned long size, cpu_access kind,
                      void *frame)
{
    static const region locals = {.space = SPACE_LOCAL};
    watcher *watch = host;
    /* For a copy of a struct, the hook of the write and that of the read both come first. */
    if (watch->may_be_copy && kind == CPU_READ)
        watch->may_be_copy = false;
    else
        enter(watch);
    memory_event event = {.address = address,
                          .size_bytes = size & CPU_SIZE_BITS,
                          .access = {code_of(watch, frame), (uint16_t)fibers_current(watch->fibers),
                                     (uint8_t)kind, size & CPU_VOLATILE, size & CPU_BLOCK_SCOPE},
                          .may_be_unaligned = size & CPU_ANY_ALIGNMENT,
                          .is_comparing = size & CPU_COMPARES};
    if (kind == CPU_READ_EXITED_LANE) {
        TELL(watch->listeners, exited_lane, event.access, (unsigned)size);
        return;
    }
    if (event.size_bytes == 0 ||
        (uintptr_t)address - (uintptr_t)watch->launch->parameters < PARAMETER_LIMIT_BYTES)
        return;
    if (fibers_own_address(watch->fibers, address)) {
        event.array = &locals;
        tell_access(watch, &event);
        return;
    }
    if (watch->launch->is_lock_step) {
        fiber_services.converge(watch->fibers, 0, frame);
        finish_access(watch);
    }
    if (locate_access(watch, &event)) {
        watch->threads[event.access.thread].has_just_returned = false;
        watch_access(watch, &event);
    }
}

static int on_barrier(void *host, int vote, int site, void *frame)
{
    watcher *watch = host;
    thread_state *self = enter(watch);
    thread_access who = caller_of(watch, frame);
    *self = (thread_state){site, who.code, .doing = THREAD_AT_BARRIER};
    unsigned opened = watch->barriers_opened;
    int votes = fiber_services.barrier(watch->fibers, vote, site, frame);
    if (watch->barriers_opened == opened) {
        finish_access(watch);
        watch->barriers_opened++;
        TELL(watch->listeners, barrier, who);
        ordering_pass_barrier(watch->order);
    }
    resume_after_meeting(watch, self);
    return votes;
}

static cpu_lanes on_exchange(void *host, unsigned mask, unsigned long long value, void *frame)
{
    watcher *watch = host;
    thread_state *self = enter(watch);
    thread_access who = caller_of(watch, frame);
    *self = (thread_state){0, who.code, mask, THREAD_EXCHANGING, false};
    TELL(watch->listeners, exchange, who, mask);
    cpu_lanes met = fiber_services.exchange(watch->fibers, mask, value, frame);
    resume_after_meeting(watch, self);
    /* The lowest lane goes on first. */
    if ((unsigned)__builtin_ctz(met.lanes) == who.thread % WARP_THREADS)
        ordering_join_lanes(watch->order, who.thread / WARP_THREADS, met.lanes);
    return met;
}

static unsigned on_converge(void *host, int site, void *frame)
{
    watcher *watch = host;
    enter(watch);
    return fiber_services.converge(watch->fibers, site, frame);
}

/* A thread yields when it waits for another, which may be the one that was stopped. */
static void on_yield(void *host)
{
    watcher *watch = host;
    enter(watch);
    if (watch->launch->log->has_stopped_thread)
        watcher_stop_thread(watch);
    fiber_services.yield(watch->fibers);
}

static void on_leave(void *host)
{
    enter(host)->has_just_returned = true;
}

static void on_fence(void *host, cpu_fence_scope scope)
{
    watcher *watch = host;
    enter(watch);
    fences_note_fence(watch->order, fibers_current(watch->fibers), scope);
}

static void on_overrun(void *host, const cpu_overrun *found, void *frame)
{
    watcher *watch = host;
    enter(watch);
    TELL(watch->listeners, overrun, caller_of(watch, frame), found);
}

static void on_declare(void *host, void *address, unsigned long size, unsigned long lane_size,
                       const char *name, void *frame)
{
    watcher *watch = host;
    enter(watch);
    thread_access who = caller_of(watch, frame);
    TELL(watch->listeners, declare, who.thread,
         (local_variable){name, address, size, lane_size, who.code});
}

static int on_block(void *host, unsigned count, void (*body)(unsigned thread))
{
    watcher *watch = host;
    watch->thread_count = count;
    watch->is_out_of_time = watch->has_stopped_thread = watch->has_unset_read = false;
    memset(watch->threads, 0, round_up(count, WARP_THREADS) * sizeof *watch->threads);
    ordering_begin_block(watch->order, watch->block);
    for (const listener *each = watch->listeners; each->calls; each++)
        if (each->calls->begin_block)
            each->calls->begin_block(watch, each->state);
    int has_ended_early = fiber_services.run_block(watch->fibers, count, body);
    finish_access(watch);
    bool is_stuck = has_ended_early && !watch->is_out_of_time && !watch->has_stopped_thread;
    TELL(watch->listeners, end_block, is_stuck);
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
                                      .declare = on_declare};
