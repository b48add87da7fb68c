/* Streams whose operations go to a graph instead of running. */
#pragma once

#include "program/cudart/graph.h"

/* What an event keeps of a captured stream. Zeroed is none. The owner frees `ends.items`. */
typedef struct captured_point {
    cudaGraph_t graph;
    node_indices ends;
} captured_point;

cudaError_t stream_capture_begin(stream *origin, enum cudaStreamCaptureMode mode);
cudaError_t stream_capture_end(stream *origin, cudaGraph_t *made);
enum cudaStreamCaptureStatus stream_capture_status(const stream *member);
void stream_capture_end_all(void);

/* These two take a stream that is being captured. */
cudaError_t stream_capture_add(stream *member, const operation *wanted);
cudaError_t stream_capture_record(stream *member, captured_point *point);

/* The stream joins the point's capture, unless it is a member already. */
cudaError_t stream_capture_wait(stream *follower, const captured_point *point);

/* These fail the call, and spoil the capture, as on a GPU: */
cudaError_t stream_capture_refuse(stream *member, const char *reason);
/* if the legacy stream would have to wait for a captured one; */
cudaError_t stream_capture_check_legacy(void);
/* if this thread is capturing, other than in the relaxed mode. */
cudaError_t stream_capture_check_unsafe_call(void);
