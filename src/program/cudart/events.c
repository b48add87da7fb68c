/* The calls on events, which name points in streams and the times at which those were reached. */
#include "program/cudart/call.h"
#include "program/cudart/handles.h"
#include "program/cudart/queue.h"
#include "program/cudart/stream_capture.h"

typedef struct event {
    unsigned flags;
    stream_point point; /* its stream is NULL until it is recorded, and if that is captured */
    captured_point captured;
    int64_t time_ns;
    bool was_polled;
} event;

static cudaError_t find(cudaEvent_t handle, event **found)
{
    *found = handle_object(HANDLE_EVENT, handle);
    return *found ? cudaSuccess
                  : REFUSE(cudaErrorInvalidResourceHandle,
                           "the event was destroyed, or never created");
}

static cudaError_t find_uncaptured(cudaEvent_t handle, event **found)
{
    CUDA_TRY(find(handle, found));
    if ((*found)->captured.graph)
        return REFUSE(cudaErrorCapturedEvent,
                      "the event was last recorded in a stream that was being captured");
    return cudaSuccess;
}

static cudaError_t create(cudaEvent_t *handle, unsigned flags)
{
    CUDA_REQUIRE(handle);
    if ((flags & ~(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)) ||
        ((flags & cudaEventInterprocess) && !(flags & cudaEventDisableTiming)))
        return REFUSE(cudaErrorInvalidValue, "%#x are no flags of an event", flags);
    event *made = calloc(1, sizeof *made);
    *handle = handle_create(HANDLE_EVENT, made);
    if (!*handle) {
        free(made);
        return REFUSE_MEMORY();
    }
    made->flags = flags;
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *handle)
{
    RUNTIME_CALL(create(handle, cudaEventDefault));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *handle, unsigned flags)
{
    RUNTIME_CALL(create(handle, flags));
}

static cudaError_t destroy(cudaEvent_t handle)
{
    event *found;
    CUDA_TRY(find(handle, &found));
    handle_close(handle);
    free(found->captured.ends.items);
    free(found);
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t handle)
{
    RUNTIME_CALL(destroy(handle));
}

/* Meanwhile the event may have been destroyed, or recorded again. */
static cudaError_t run_record(operation *self)
{
    event *reached = handle_object(HANDLE_EVENT, *(const cudaEvent_t *)self->payload);
    if (reached && reached->point.stream == self->stream &&
        reached->point.position == self->position)
        reached->time_ns = self->clock_ns;
    return cudaSuccess;
}

static cudaError_t record(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    event *found;
    stream *target;
    CUDA_TRY(find(handle, &found));
    CUDA_TRY(stream_find(stream_handle, &target));
    if (flags != cudaEventRecordDefault)
        return REFUSE(cudaErrorInvalidValue, "the flags must be 0");
    found->point = (stream_point){0};
    found->captured.graph = NULL;
    if (target->capture)
        return stream_capture_record(target, &found->captured);
    found->point = (stream_point){target, target->issued + 1};
    cudaError_t error = queue_submit(target, &(operation){.kind = OPERATION_EVENT,
                                                          .run = run_record,
                                                          .payload = (void *)&handle,
                                                          .payload_bytes = sizeof(cudaEvent_t)});
    if (error != cudaSuccess)
        found->point = (stream_point){0};
    return error;
}

cudaError_t cudaEventRecord(cudaEvent_t handle, cudaStream_t stream_handle)
{
    RUNTIME_CALL(record(handle, stream_handle, cudaEventRecordDefault));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t handle, cudaStream_t stream_handle, unsigned flags)
{
    RUNTIME_CALL(record(handle, stream_handle, flags));
}

static cudaError_t make_stream_wait(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    event *found;
    stream *follower;
    CUDA_TRY(find(handle, &found));
    CUDA_TRY(stream_find(stream_handle, &follower));
    if (flags != cudaEventWaitDefault)
        return REFUSE(cudaErrorInvalidValue, "the flags must be 0");
    if (!found->point.stream && !found->captured.graph)
        return cudaSuccess;
    if (follower->capture || found->captured.graph)
        return stream_capture_wait(follower, &found->captured);
    return queue_submit(follower, &(operation){.kind = OPERATION_MARK, .after = found->point});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream_handle, cudaEvent_t handle, unsigned flags)
{
    RUNTIME_CALL(make_stream_wait(stream_handle, handle, flags));
}

static cudaError_t synchronize(cudaEvent_t handle)
{
    event *found;
    CUDA_TRY(find_uncaptured(handle, &found));
    return found->point.stream ? queue_wait(found->point) : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t handle)
{
    RUNTIME_CALL(synchronize(handle));
}

static cudaError_t query(cudaEvent_t handle)
{
    event *found;
    CUDA_TRY(find_uncaptured(handle, &found));
    return found->point.stream ? queue_poll(found->point, &found->was_polled) : cudaSuccess;
}

cudaError_t cudaEventQuery(cudaEvent_t handle)
{
    RUNTIME_CALL(query(handle));
}

static cudaError_t find_timed(cudaEvent_t handle, const char *role, event **found)
{
    CUDA_TRY(find_uncaptured(handle, found));
    if (!(*found)->point.stream)
        return REFUSE(cudaErrorInvalidResourceHandle, "the %s event was never recorded", role);
    if ((*found)->flags & cudaEventDisableTiming)
        return REFUSE(cudaErrorInvalidResourceHandle, "the %s event has cudaEventDisableTiming",
                      role);
    return cudaSuccess;
}

static cudaError_t measure(float *milliseconds, cudaEvent_t start_handle, cudaEvent_t end_handle)
{
    CUDA_REQUIRE(milliseconds);
    event *start, *end;
    CUDA_TRY(find_timed(start_handle, "first", &start));
    CUDA_TRY(find_timed(end_handle, "second", &end));
    cudaError_t error = queue_poll(end->point, &end->was_polled);
    /* In another stream, it is likely to have been reached long before the second. */
    if (error == cudaSuccess)
        error = queue_wait(start->point);
    if (error == cudaErrorNotReady)
        return REFUSE(error, "nothing has waited for the second event");
    CUDA_TRY(error);
    *milliseconds = (float)((double)(end->time_ns - start->time_ns) / 1e6);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    RUNTIME_CALL(measure(milliseconds, start, end));
}
