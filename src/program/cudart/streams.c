/* The calls on streams, and the host functions that are queued in them. */
#include "program/cudart/streams.h"

#include "program/cudart/call.h"
#include "program/cudart/card.h"
#include "program/cudart/handles.h"
#include "program/cudart/queue.h"
#include "program/cudart/stream_capture.h"

/* Declares `name` as the stream of a handle. */
#define FIND_STREAM(name, handle)                                                                  \
    stream *name;                                                                                  \
    CUDA_TRY(stream_find(handle, &(name)))

static cudaError_t create(cudaStream_t *handle, unsigned flags, int priority)
{
    CUDA_REQUIRE(handle);
    if (flags & ~cudaStreamNonBlocking)
        return REFUSE(cudaErrorInvalidValue, "%#x are no flags of a stream", flags);
    if (priority > LEAST_STREAM_PRIORITY)
        priority = LEAST_STREAM_PRIORITY;
    if (priority < GREATEST_STREAM_PRIORITY)
        priority = GREATEST_STREAM_PRIORITY;
    stream *made;
    CUDA_TRY(stream_create(flags, priority, &made));
    *handle = made->handle;
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *handle)
{
    RUNTIME_CALL(create(handle, cudaStreamDefault, 0));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags)
{
    RUNTIME_CALL(create(handle, flags, 0));
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *handle, unsigned flags, int priority)
{
    RUNTIME_CALL(create(handle, flags, priority));
}

/* Its work still runs. */
static cudaError_t destroy(cudaStream_t handle)
{
    if (!handle_object(HANDLE_STREAM, handle))
        return REFUSE(cudaErrorInvalidResourceHandle,
                      "the stream is a default one, was destroyed, or was never created");
    handle_close(handle);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle)
{
    RUNTIME_CALL(destroy(handle));
}

static cudaError_t get_flags(cudaStream_t handle, unsigned *flags)
{
    CUDA_REQUIRE(flags);
    FIND_STREAM(found, handle);
    *flags = found->flags;
    return cudaSuccess;
}

cudaError_t cudaStreamGetFlags(cudaStream_t handle, unsigned *flags)
{
    RUNTIME_CALL(get_flags(handle, flags));
}

static cudaError_t get_priority(cudaStream_t handle, int *priority)
{
    CUDA_REQUIRE(priority);
    FIND_STREAM(found, handle);
    *priority = found->priority;
    return cudaSuccess;
}

cudaError_t cudaStreamGetPriority(cudaStream_t handle, int *priority)
{
    RUNTIME_CALL(get_priority(handle, priority));
}

static cudaError_t get_id(cudaStream_t handle, unsigned long long *id)
{
    CUDA_REQUIRE(id);
    FIND_STREAM(found, handle);
    *id = found->number + 1;
    return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long *id)
{
    RUNTIME_CALL(get_id(handle, id));
}

/* One of `set` and `got` is NULL. */
static cudaError_t use_attribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                 const cudaStreamAttrValue *set, cudaStreamAttrValue *got)
{
    FIND_STREAM(found, handle);
    if (attribute != cudaStreamAttributeAccessPolicyWindow || (!set && !got))
        return REFUSE(cudaErrorInvalidValue,
                      "a stream has no such attribute, or the value is NULL");
    if (set)
        found->window = set->accessPolicyWindow;
    else
        got->accessPolicyWindow = found->window;
    return cudaSuccess;
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue *value)
{
    RUNTIME_CALL(use_attribute(handle, attribute, value, NULL));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue *value)
{
    RUNTIME_CALL(use_attribute(handle, attribute, NULL, value));
}

static cudaError_t synchronize(cudaStream_t handle)
{
    FIND_STREAM(found, handle);
    return queue_wait_stream(found);
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle)
{
    RUNTIME_CALL(synchronize(handle));
}

static cudaError_t query(cudaStream_t handle)
{
    FIND_STREAM(found, handle);
    stream_point point;
    CUDA_TRY(queue_point_to_wait_for(found, &point));
    return queue_poll(point, &found->was_polled);
}

cudaError_t cudaStreamQuery(cudaStream_t handle)
{
    RUNTIME_CALL(query(handle));
}

static cudaError_t run_host_function(operation *self)
{
    const struct cudaHostNodeParams *call = self->payload;
    if (call_sticky_error() == cudaSuccess)
        call->fn(call->userData);
    return cudaSuccess;
}

cudaError_t host_function_prepare(const struct cudaHostNodeParams *call, operation *next)
{
    CUDA_REQUIRE(call);
    CUDA_REQUIRE(call->fn);
    *next = (operation){.kind = OPERATION_HOST_FUNCTION,
                        .run = run_host_function,
                        .payload = (void *)call,
                        .payload_bytes = sizeof *call};
    return cudaSuccess;
}

static cudaError_t launch_host_function(cudaStream_t handle, struct cudaHostNodeParams call)
{
    operation next;
    CUDA_TRY(host_function_prepare(&call, &next));
    return queue_submit_to(handle, &next);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t handle, cudaHostFn_t function, void *data)
{
    RUNTIME_CALL(launch_host_function(handle, (struct cudaHostNodeParams){function, data}));
}

typedef struct stream_callback {
    cudaStreamCallback_t function;
    cudaStream_t handle;
    void *data;
} stream_callback;

static cudaError_t run_callback(operation *self)
{
    const stream_callback *callback = self->payload;
    callback->function(callback->handle, call_sticky_error(), callback->data);
    return cudaSuccess;
}

static cudaError_t add_callback(stream_callback callback, unsigned flags)
{
    CUDA_REQUIRE(callback.function);
    if (flags != 0)
        return REFUSE(cudaErrorInvalidValue, "the flags must be 0");
    FIND_STREAM(found, callback.handle);
    if (found->capture)
        return stream_capture_refuse(found,
                                     "a graph cannot hold a callback; use cudaLaunchHostFunc");
    return queue_submit(found, &(operation){.kind = OPERATION_HOST_FUNCTION,
                                            .run = run_callback,
                                            .payload = &callback,
                                            .payload_bytes = sizeof callback});
}

cudaError_t cudaStreamAddCallback(cudaStream_t handle, cudaStreamCallback_t callback, void *data,
                                  unsigned flags)
{
    RUNTIME_CALL(add_callback((stream_callback){callback, handle, data}, flags));
}

static cudaError_t begin_capture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    FIND_STREAM(found, handle);
    return stream_capture_begin(found, mode);
}

cudaError_t cudaStreamBeginCapture(cudaStream_t handle, enum cudaStreamCaptureMode mode)
{
    RUNTIME_CALL(begin_capture(handle, mode));
}

static cudaError_t end_capture(cudaStream_t handle, cudaGraph_t *made)
{
    FIND_STREAM(found, handle);
    return stream_capture_end(found, made);
}

cudaError_t cudaStreamEndCapture(cudaStream_t handle, cudaGraph_t *made)
{
    RUNTIME_CALL(end_capture(handle, made));
}

static cudaError_t get_capture_status(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    CUDA_REQUIRE(status);
    FIND_STREAM(found, handle);
    *status = stream_capture_status(found);
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t handle, enum cudaStreamCaptureStatus *status)
{
    RUNTIME_CALL(get_capture_status(handle, status));
}
