/* The streams' queues, whose operations run as late as the program's waits allow. */
#pragma once

#include "program/cudart/records.h"

/* Takes any handle that a program may pass, such as NULL or cudaStreamPerThread. */
cudaError_t stream_find(cudaStream_t handle, stream **found);
cudaError_t stream_create(unsigned flags, int priority, stream **made);

/* Adds a copy of the operation to the stream, or to the graph that captures the stream. */
cudaError_t queue_submit(stream *target, const operation *wanted);
cudaError_t queue_submit_to(cudaStream_t handle, const operation *wanted);

/* The program waits: these run the work, show what kernels printed, and tell the observers. They
 * return a sticky error, and may unlock the runtime meanwhile. */
cudaError_t queue_wait(stream_point point);
cudaError_t queue_wait_stream(stream *target);
cudaError_t queue_wait_device(void);

/* What a wait for the stream is a wait for. */
cudaError_t queue_point_to_wait_for(stream *target, stream_point *point);

/* The first of two polls of unfinished work finds it not ready, and the second waits for it. */
cudaError_t queue_poll(stream_point point, bool *was_polled);

/* Of the last operation that was submitted to it. */
stream_point stream_end(stream *target);

/* Runs all that is queued, without the program's having waited. */
void queue_run_all(void);

/* The operation that this thread is running, or NULL. */
const operation *queue_running(void);

/* After handles_close_all(): threads get new streams of their own. */
void queue_reset(void);
