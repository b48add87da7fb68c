/* Streams and event timers. */
#include "runtime/runtime.h"

struct ww_timer {
    ww_device *device;
    void *start;
    void *stop;
    bool is_started;
    bool is_stopped;
};

ww_status ww_stream_create(ww_device *device, ww_stream **stream)
{
    REQUIRE(device);
    REQUIRE(stream);
    ww_stream *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    created->device = device_retain(device);
    if (device->backend->stream_create) {
        ww_status status = device->backend->stream_create(device->state, &created->handle);
        if (status != WW_OK) {
            ww_stream_free(created);
            return status;
        }
        device->stream_count++;
    }
    *stream = created;
    return WW_OK;
}

void ww_stream_free(ww_stream *stream)
{
    if (!stream)
        return;
    ww_device *device = stream->device;
    if (stream->handle) {
        /* The pool takes a stream that is gone to have no work left. */
        stream_wait(device, stream);
        device->backend->stream_destroy(device->state, stream->handle);
        device->stream_count--;
    }
    ww_device_close(device);
    free(stream);
}

ww_status ww_stream_synchronize(ww_stream *stream)
{
    REQUIRE(stream);
    return stream_wait(stream->device, stream);
}

void *ww_stream_handle(const ww_stream *stream)
{
    return stream ? stream->handle : NULL;
}

ww_status ww_stream_follow(ww_device *device, void *follower_handle, void *leader_handle)
{
    REQUIRE(device);
    if (!device->backend->stream_follow || follower_handle == leader_handle)
        return WW_OK;
    return device->backend->stream_follow(device->state, follower_handle, leader_handle);
}

ww_status ww_timer_create(ww_device *device, ww_timer **timer)
{
    REQUIRE(device);
    REQUIRE(timer);
    ww_timer *created = calloc(1, sizeof *created);
    if (!created)
        return FAIL_MEMORY();
    created->device = device_retain(device);
    ww_status status = device->backend->event_create(device->state, &created->start);
    if (status == WW_OK)
        status = device->backend->event_create(device->state, &created->stop);
    if (status == WW_OK)
        *timer = created;
    else
        ww_timer_free(created);
    return status;
}

void ww_timer_free(ww_timer *timer)
{
    if (!timer)
        return;
    ww_device *device = timer->device;
    if (timer->start)
        device->backend->event_destroy(device->state, timer->start);
    if (timer->stop)
        device->backend->event_destroy(device->state, timer->stop);
    ww_device_close(device);
    free(timer);
}

static ww_status record(ww_device *device, void *event, const ww_stream *stream)
{
    WW_TRY(stream_check(stream, device));
    return device->backend->event_record(device->state, event, ww_stream_handle(stream));
}

ww_status ww_timer_start(ww_timer *timer, ww_stream *stream)
{
    REQUIRE(timer);
    WW_TRY(record(timer->device, timer->start, stream));
    timer->is_started = true;
    timer->is_stopped = false;
    return WW_OK;
}

ww_status ww_timer_stop(ww_timer *timer, ww_stream *stream)
{
    REQUIRE(timer);
    if (!timer->is_started)
        return FAIL(WW_ERROR_ARGUMENT, "the timer was never started");
    WW_TRY(record(timer->device, timer->stop, stream));
    timer->is_stopped = true;
    return WW_OK;
}

ww_status ww_timer_elapsed(ww_timer *timer, double *elapsed_ns)
{
    REQUIRE(timer);
    REQUIRE(elapsed_ns);
    if (!timer->is_stopped)
        return FAIL(WW_ERROR_ARGUMENT, "the timer has not been started and stopped");
    ww_device *device = timer->device;
    return device->backend->event_elapsed(device->state, timer->start, timer->stop, elapsed_ns);
}

int ww_timer_is_done(ww_timer *timer)
{
    const ww_device *device = timer->device;
    return !device->backend->event_is_done ||
           device->backend->event_is_done(device->state, timer->stop);
}
