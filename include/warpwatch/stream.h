/* Streams and timers. Wherever a stream is taken, NULL is the device's default stream. */
#ifndef WARPWATCH_STREAM_H
#define WARPWATCH_STREAM_H

#include <warpwatch/device.h>

typedef struct ww_stream ww_stream;
typedef struct ww_timer ww_timer;

/* The stream runs beside other streams and in order with the default one. On the CPU, work is
 * complete when the call that asks for it returns. The caller frees *stream. */
WW_API ww_status ww_stream_create(ww_device *device, ww_stream **stream);
WW_API void ww_stream_free(ww_stream *stream);

/* `stream` must not be NULL: ww_device_synchronize() covers the default stream. */
WW_API ww_status ww_stream_synchronize(ww_stream *stream);

/* The CUstream, which is also a cudaStream_t; NULL on the CPU. */
WW_API void *ww_stream_handle(const ww_stream *stream);

/* Makes work queued later on one CUstream wait for the work queued so far on another, without
 * waiting on the host. The streams may be another library's. Does nothing on the CPU. */
WW_API ww_status ww_stream_follow(ww_device *device, void *follower_handle, void *leader_handle);

/* A pair of device events. Its readings include a few microseconds of launch overhead on a GPU;
 * ww_sample() removes that. The caller frees *timer. */
WW_API ww_status ww_timer_create(ww_device *device, ww_timer **timer);
WW_API void ww_timer_free(ww_timer *timer);
WW_API ww_status ww_timer_start(ww_timer *timer, ww_stream *stream);
WW_API ww_status ww_timer_stop(ww_timer *timer, ww_stream *stream);

/* Waits until the stream reaches the stop. */
WW_API ww_status ww_timer_elapsed(ww_timer *timer, double *elapsed_ns);

/* Nonzero once the stream has reached the stop, or has faulted. It never waits. */
WW_API int ww_timer_is_done(ww_timer *timer);

/* The host's monotonic clock. */
WW_API int64_t ww_host_time_ns(void);

#endif
