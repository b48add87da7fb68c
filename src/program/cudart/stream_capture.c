/* Streams whose operations go to a graph instead of running. */
#include "program/cudart/stream_capture.h"

#include "program/cudart/call.h"

typedef struct capture_sequence {
    graph *built;
    stream *origin;
    enum cudaStreamCaptureMode mode;
    pthread_t thread;
    bool is_spoiled;
} capture_sequence;

/* One stream's part in a sequence. */
typedef struct stream_capture {
    capture_sequence *sequence;
    node_indices ends; /* the nodes that its next operation follows */
} stream_capture;

static LIST(stream *) members;

static cudaError_t join(stream *member, capture_sequence *sequence)
{
    stream_capture *part = calloc(1, sizeof *part);
    if (!part || LIST_PUSH(&members, member) != WW_OK) {
        free(part);
        return REFUSE_MEMORY();
    }
    part->sequence = sequence;
    member->capture = part;
    return cudaSuccess;
}

static void dissolve(capture_sequence *sequence)
{
    size_t kept = 0;
    for (size_t i = 0; i < members.count; i++) {
        stream *member = members.items[i];
        if (member->capture->sequence != sequence) {
            members.items[kept++] = member;
            continue;
        }
        free(member->capture->ends.items);
        free(member->capture);
        member->capture = NULL;
    }
    members.count = kept;
    if (sequence->built)
        graph_free(sequence->built);
    free(sequence);
}

cudaError_t stream_capture_begin(stream *origin, enum cudaStreamCaptureMode mode)
{
    if ((unsigned)mode > cudaStreamCaptureModeRelaxed)
        return REFUSE(cudaErrorInvalidValue, "%d is no mode of capture", (int)mode);
    if (origin->number == 0)
        return REFUSE(cudaErrorStreamCaptureUnsupported,
                      "the legacy default stream cannot be captured");
    if (origin->capture)
        return REFUSE(cudaErrorIllegalState, "the stream is being captured already");
    capture_sequence *sequence = malloc(sizeof *sequence);
    if (!sequence)
        return REFUSE_MEMORY();
    *sequence = (capture_sequence){.origin = origin, .mode = mode, .thread = pthread_self()};
    cudaError_t error = graph_create(&sequence->built);
    if (error == cudaSuccess)
        error = join(origin, sequence);
    if (error != cudaSuccess)
        dissolve(sequence);
    return error;
}

static bool has_index(const node_indices *indices, size_t index)
{
    FOR_EACH (const size_t, each, *indices)
        if (*each == index)
            return true;
    return false;
}

static cudaError_t check_complete(const stream *origin)
{
    const capture_sequence *sequence = origin->capture->sequence;
    if (sequence->is_spoiled)
        return REFUSE(cudaErrorStreamCaptureInvalidated,
                      "an earlier call failed during the capture");
    for (size_t i = 0; i < sequence->built->nodes.count; i++)
        if (sequence->built->nodes.items[i]->followers.count == 0 &&
            !has_index(&origin->capture->ends, i))
            return REFUSE(cudaErrorStreamCaptureUnjoined,
                          "the stream has not waited for another that joined its capture");
    return cudaSuccess;
}

cudaError_t stream_capture_end(stream *origin, cudaGraph_t *made)
{
    CUDA_REQUIRE(made);
    *made = NULL;
    if (!origin->capture)
        return REFUSE(cudaErrorIllegalState, "the stream is not being captured");
    capture_sequence *sequence = origin->capture->sequence;
    if (sequence->origin != origin)
        return REFUSE(cudaErrorStreamCaptureUnmatched, "the capture began in another stream");
    if (sequence->mode != cudaStreamCaptureModeRelaxed &&
        !pthread_equal(sequence->thread, pthread_self()))
        return REFUSE(cudaErrorStreamCaptureWrongThread, "the capture began in another thread");
    cudaError_t error = check_complete(origin);
    if (error == cudaSuccess) {
        *made = sequence->built->handle;
        sequence->built = NULL;
    }
    dissolve(sequence);
    return error;
}

void stream_capture_end_all(void)
{
    while (members.count > 0)
        dissolve(members.items[0]->capture->sequence);
}

enum cudaStreamCaptureStatus stream_capture_status(const stream *member)
{
    if (!member->capture)
        return cudaStreamCaptureStatusNone;
    return member->capture->sequence->is_spoiled ? cudaStreamCaptureStatusInvalidated
                                                 : cudaStreamCaptureStatusActive;
}

cudaError_t stream_capture_add(stream *member, const operation *wanted)
{
    stream_capture *part = member->capture;
    graph *built = part->sequence->built;
    if (part->sequence->is_spoiled)
        return REFUSE(cudaErrorStreamCaptureInvalidated,
                      "an earlier call failed during the capture");
    graph_node *node;
    CUDA_TRY(graph_add_node(built, wanted, &node));
    FOR_EACH (const size_t, end, part->ends)
        CUDA_TRY(graph_add_edge(built->nodes.items[*end], node));
    part->ends.count = 0;
    return LIST_PUSH(&part->ends, node->index) == WW_OK ? cudaSuccess : REFUSE_MEMORY();
}

static cudaError_t merge(node_indices *target, const node_indices *source)
{
    FOR_EACH (const size_t, index, *source)
        if (!has_index(target, *index) && LIST_PUSH(target, *index) != WW_OK)
            return REFUSE_MEMORY();
    return cudaSuccess;
}

cudaError_t stream_capture_record(stream *member, captured_point *point)
{
    point->graph = member->capture->sequence->built->handle;
    point->ends.count = 0;
    return merge(&point->ends, &member->capture->ends);
}

static cudaError_t spoil(stream *member, cudaError_t error, const char *reason)
{
    member->capture->sequence->is_spoiled = true;
    return REFUSE(error, "%s", reason);
}

cudaError_t stream_capture_wait(stream *follower, const captured_point *point)
{
    if (!point->graph)
        return spoil(
            follower, cudaErrorStreamCaptureIsolation,
            "the stream is being captured, and the event was recorded outside the capture");
    stream *leader = NULL;
    for (size_t i = 0; i < members.count; i++)
        if (members.items[i]->capture->sequence->built->handle == point->graph)
            leader = members.items[i];
    if (!leader)
        return REFUSE(cudaErrorInvalidValue,
                      "the event was last recorded in a capture that has ended");
    if (follower->number == 0)
        return spoil(leader, cudaErrorStreamCaptureImplicit,
                     "the legacy default stream cannot join a capture");
    if (!follower->capture)
        CUDA_TRY(join(follower, leader->capture->sequence));
    if (follower->capture->sequence != leader->capture->sequence)
        return spoil(follower, cudaErrorStreamCaptureMerge,
                     "the stream and the event belong to different captures");
    return merge(&follower->capture->ends, &point->ends);
}

cudaError_t stream_capture_refuse(stream *member, const char *reason)
{
    return spoil(member, cudaErrorStreamCaptureUnsupported, reason);
}

cudaError_t stream_capture_check_legacy(void)
{
    for (size_t i = 0; i < members.count; i++)
        if (!(members.items[i]->flags & cudaStreamNonBlocking))
            return spoil(
                members.items[i], cudaErrorStreamCaptureImplicit,
                "it uses the legacy default stream while a blocking stream is being captured");
    return cudaSuccess;
}

cudaError_t stream_capture_check_unsafe_call(void)
{
    for (size_t i = 0; i < members.count; i++) {
        const capture_sequence *sequence = members.items[i]->capture->sequence;
        if (sequence->mode != cudaStreamCaptureModeRelaxed &&
            pthread_equal(sequence->thread, pthread_self()))
            return stream_capture_refuse(members.items[i], "this thread is capturing a stream");
    }
    return cudaSuccess;
}
