/* The streams' queues: what each operation comes after, and running it when something waits. */
#include "program/cudart/queue.h"

#include "program/cudart/call.h"
#include "program/cudart/connection.h"
#include "program/cudart/handles.h"
#include "program/cudart/observer.h"
#include "program/cudart/operation.h"
#include "program/cudart/stream_capture.h"

#include <signal.h>
#include <time.h>
#include <warpwatch/warpwatch.h>

enum {
    /* A GPU's queue is about this long, and a call waits while it is full. */
    MOST_QUEUED = 1024,
    MOST_HELD_BYTES = 256 << 20,
    /* A program may wait for work without any call: on a flag in pinned memory, or for a host
     * function. So work also runs once nothing has been submitted for this long. */
    IDLE_NS = 1000000000,
    HOST_FUNCTION_IDLE_NS = 50000000,
    LOOK_EVERY_NS = 25000000
};

static stream legacy = {.handle = cudaStreamLegacy};
static uint64_t stream_count;
static bool has_per_thread_default;
static uint64_t generation = 1;
/* The blocking streams with work that the legacy stream has not yet been put after. */
static LIST(stream *) unjoined;

static operation *oldest, *newest;
static uint64_t submitted_count;
static size_t queued_count, host_function_count, held_bytes;
static int64_t device_clock_ns;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static _Thread_local const operation *running;

cudaError_t stream_create(unsigned flags, int priority, stream **made)
{
    stream *record = malloc(sizeof *record);
    cudaStream_t handle = handle_create(HANDLE_STREAM, record);
    if (!handle) {
        free(record);
        return REFUSE_MEMORY();
    }
    *record =
        (stream){.number = ++stream_count, .handle = handle, .flags = flags, .priority = priority};
    *made = record;
    return cudaSuccess;
}

void ww_use_per_thread_streams(void)
{
    has_per_thread_default = true;
}

cudaError_t stream_find(cudaStream_t handle, stream **found)
{
    static _Thread_local stream *own;
    static _Thread_local uint64_t own_generation;
    if (!handle)
        handle = has_per_thread_default ? cudaStreamPerThread : cudaStreamLegacy;
    if (handle == cudaStreamPerThread && own_generation != generation) {
        CUDA_TRY(stream_create(cudaStreamDefault, 0, &own));
        own_generation = generation;
    }
    if (handle == cudaStreamLegacy)
        *found = &legacy;
    else
        *found = handle == cudaStreamPerThread ? own : handle_object(HANDLE_STREAM, handle);
    return *found ? cudaSuccess
                  : REFUSE(cudaErrorInvalidResourceHandle,
                           "the stream was destroyed, or never created");
}

stream_point stream_end(stream *target)
{
    return (stream_point){target, target->issued};
}

void queue_reset(void)
{
    generation++;
}

const operation *queue_running(void)
{
    return running;
}

static size_t bytes_held_by(const operation *queued)
{
    return queued->payload_bytes +
           (queued->kind == OPERATION_FREE ? queued->ranges[0].width_bytes : 0);
}

/* When it would have ended on a device that starts work as soon as it can, and does one thing at a
 * time. So two events are as far apart as the host's or the device's work between them. */
static void keep_time(operation *done)
{
    int64_t clock_ns =
        done->issued_ns > done->stream->clock_ns ? done->issued_ns : done->stream->clock_ns;
    FOR_EACH (const stream_point, wait, done->waits)
        if (wait->stream->clock_ns > clock_ns)
            clock_ns = wait->stream->clock_ns;
    if (done->kind != OPERATION_EVENT && done->kind != OPERATION_MARK) {
        clock_ns = (device_clock_ns > clock_ns ? device_clock_ns : clock_ns) + done->end_ns -
                   done->start_ns;
        device_clock_ns = clock_ns;
    }
    done->clock_ns = done->stream->clock_ns = clock_ns;
}

static void retire(operation *done)
{
    stream *owner = done->stream;
    owner->finished = done->position;
    owner->first = done->next;
    *(done->older ? &done->older->newer : &oldest) = done->newer;
    *(done->newer ? &done->newer->older : &newest) = done->older;
    queued_count--;
    host_function_count -= done->kind == OPERATION_HOST_FUNCTION;
    held_bytes -= bytes_held_by(done);
    free(done->waits.items);
    free(done);
    pthread_cond_broadcast(&progress);
}

static cudaError_t run_host_function(operation *next)
{
    connection_show_output();
    runtime_unlock();
    call_set_in_host_function(true);
    cudaError_t error = next->run(next);
    call_set_in_host_function(false);
    runtime_lock();
    return error;
}

static void run(operation *next)
{
    /* After a fault the device does nothing more, but callbacks are still told of it. */
    bool is_on_host = next->kind == OPERATION_HOST_FUNCTION;
    if (call_sticky_error() && !is_on_host) {
        retire(next);
        return;
    }
    next->is_running = true;
    running = next;
    NOTIFY(before_run, next);
    next->start_ns = next->end_ns = ww_host_time_ns();
    if (next->kind == OPERATION_EVENT)
        keep_time(next);
    cudaError_t error = cudaSuccess;
    if (next->run)
        error = is_on_host ? run_host_function(next) : next->run(next);
    /* A launch knows its own time, without that of the messages. */
    if (next->end_ns == next->start_ns)
        next->end_ns = ww_host_time_ns();
    keep_time(next);
    if (error != cudaSuccess)
        call_set_sticky_error(error);
    NOTIFY(after_run, next, error);
    running = NULL;
    retire(next);
}

/* The first operation that can run of those that `point` needs. */
static operation *next_for(stream_point point)
{
    operation *next = point.stream->first;
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): retire() takes an operation off its stream */
    for (size_t i = 0; i < next->waits.count;) {
        stream_point wait = next->waits.items[i++];
        if (wait.stream->finished < wait.position) {
            next = wait.stream->first;
            i = 0;
        }
    }
    return next;
}

static void run_until(stream_point point)
{
    while (point.stream->finished < point.position) {
        operation *next = next_for(point);
        if (next->is_running)
            runtime_await(&progress);
        else
            run(next);
    }
}

static void run_oldest(void)
{
    run_until((stream_point){oldest->stream, oldest->position});
}

void queue_run_all(void)
{
    for (uint64_t last = submitted_count; oldest && oldest->serial <= last && oldest != running;)
        run_oldest();
}

static void *run_when_idle(void *unused)
{
    (void)unused;
    for (;;) {
        nanosleep(&(struct timespec){.tv_nsec = LOOK_EVERY_NS}, NULL);
        if (!runtime_try_lock())
            continue;
        int64_t patience_ns = host_function_count > 0 ? HOST_FUNCTION_IDLE_NS : IDLE_NS;
        if (newest && ww_host_time_ns() - newest->issued_ns > patience_ns)
            queue_run_all();
        runtime_unlock();
    }
    return NULL;
}

/* The program's signals are for its own threads. */
static void start_idle_thread(void)
{
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, run_when_idle, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* The legacy stream comes after all earlier work of blocking streams, and they after all of its. */
static ww_status decide_waits(stream *target, operation *next)
{
    if (next->after.stream && next->after.stream != target)
        WW_TRY(LIST_PUSH(&next->waits, next->after));
    if (target == &legacy) {
        for (; unjoined.count > 0; unjoined.count--) {
            stream *other = unjoined.items[unjoined.count - 1];
            WW_TRY(LIST_PUSH(&next->waits, stream_end(other)));
            other->is_unjoined = false;
        }
    } else if (!(target->flags & cudaStreamNonBlocking)) {
        if (target->follows_legacy < legacy.issued)
            WW_TRY(LIST_PUSH(&next->waits, stream_end(&legacy)));
        if (!target->is_unjoined)
            WW_TRY(LIST_PUSH(&unjoined, target));
        target->follows_legacy = legacy.issued;
        target->is_unjoined = true;
    }
    return WW_OK;
}

static void append(stream *target, operation *next)
{
    next->serial = ++submitted_count;
    next->call_serial = call_current() ? call_current()->serial : 0;
    next->stream = target;
    next->position = ++target->issued;
    next->issued_ns = ww_host_time_ns();
    *(target->first ? &target->last->next : &target->first) = next;
    target->last = next;
    next->older = newest;
    *(newest ? &newest->newer : &oldest) = next;
    newest = next;
    queued_count++;
    host_function_count += next->kind == OPERATION_HOST_FUNCTION;
    held_bytes += bytes_held_by(next);
}

cudaError_t queue_submit(stream *target, const operation *wanted)
{
    if (target->capture)
        return stream_capture_add(target, wanted);
    if (target == &legacy)
        CUDA_TRY(stream_capture_check_legacy());
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_idle_thread);

    operation *next;
    CUDA_TRY(operation_copy(wanted, &next));
    if (decide_waits(target, next) != WW_OK) {
        free(next->waits.items);
        free(next);
        return REFUSE_MEMORY();
    }
    append(target, next);
    NOTIFY(submitted, next);
    while (queued_count > MOST_QUEUED || held_bytes > MOST_HELD_BYTES)
        run_oldest();
    return cudaSuccess;
}

cudaError_t queue_submit_to(cudaStream_t handle, const operation *wanted)
{
    stream *target;
    CUDA_TRY(stream_find(handle, &target));
    return queue_submit(target, wanted);
}

cudaError_t queue_wait(stream_point point)
{
    run_until(point);
    if (point.stream->waited < point.position)
        point.stream->waited = point.position;
    connection_show_output();
    NOTIFY(waited, point);
    return call_sticky_error();
}

cudaError_t queue_point_to_wait_for(stream *target, stream_point *point)
{
    *point = stream_end(target);
    if (target->capture)
        return stream_capture_refuse(
            target, "the stream is being captured, so there is nothing to wait for");
    /* A wait for the legacy stream is also one for the blocking streams. */
    if (target == &legacy && unjoined.count > 0)
        CUDA_TRY(queue_submit(target, &(operation){.kind = OPERATION_MARK}));
    *point = stream_end(target);
    return cudaSuccess;
}

cudaError_t queue_wait_stream(stream *target)
{
    stream_point point;
    CUDA_TRY(queue_point_to_wait_for(target, &point));
    return queue_wait(point);
}

cudaError_t queue_wait_device(void)
{
    queue_run_all();
    connection_show_output();
    NOTIFY(waited, (stream_point){0});
    return call_sticky_error();
}

cudaError_t queue_poll(stream_point point, bool *was_polled)
{
    /* What only keeps an order takes no time. */
    while (point.stream->finished < point.position) {
        operation *next = next_for(point);
        if (next->kind != OPERATION_MARK && next->kind != OPERATION_EVENT)
            break;
        run(next);
    }
    bool is_ready =
        point.stream->finished >= point.position || (*was_polled && !next_for(point)->is_running);
    *was_polled = !is_ready;
    return is_ready ? queue_wait(point) : cudaErrorNotReady;
}
