/* Executable graphs. A launch submits their operations to one stream, in an order that keeps every
 * edge. */
#include "program/cudart/call.h"
#include "program/cudart/graph.h"
#include "program/cudart/graph_nodes.h"
#include "program/cudart/handles.h"
#include "program/cudart/operation.h"
#include "program/cudart/queue.h"
#include "program/cudart/stream_capture.h"

typedef struct executable {
    cudaGraph_t source;
    size_t count;
    operation **works; /* by the index of the node */
    size_t *order;
    stream_point last_end;
} executable;

static void free_contents(executable *unused)
{
    for (size_t i = 0; i < unused->count; i++)
        free(unused->works[i]);
    free((void *)unused->works);
    free(unused->order);
}

static cudaError_t fill(executable *made, const graph *source)
{
    *made =
        (executable){.source = source->handle,
                     .works = (operation **)calloc(source->nodes.count + 1, sizeof(operation *)),
                     .order = calloc(source->nodes.count + 1, sizeof(size_t))};
    if (!made->works || !made->order)
        return REFUSE_MEMORY();
    CUDA_TRY(graph_order(source, made->order));
    for (; made->count < source->nodes.count; made->count++)
        CUDA_TRY(operation_copy(source->nodes.items[made->count]->work, &made->works[made->count]));
    return cudaSuccess;
}

static cudaError_t find(cudaGraphExec_t handle, executable **found)
{
    *found = handle_object(HANDLE_EXECUTABLE, handle);
    return *found ? cudaSuccess
                  : REFUSE(cudaErrorInvalidValue,
                           "the executable graph was destroyed, or never instantiated");
}

static cudaError_t instantiate(cudaGraphExec_t *handle, cudaGraph_t graph_handle,
                               unsigned long long flags)
{
    CUDA_REQUIRE(handle);
    if (flags & ~(unsigned long long)(cudaGraphInstantiateFlagAutoFreeOnLaunch |
                                      cudaGraphInstantiateFlagUseNodePriority))
        return REFUSE(cudaErrorInvalidValue, "the flags are unknown");
    graph *source;
    CUDA_TRY(graph_find(graph_handle, &source));
    executable *made = malloc(sizeof *made);
    if (!made)
        return REFUSE_MEMORY();
    cudaError_t error = fill(made, source);
    *handle = error == cudaSuccess ? handle_create(HANDLE_EXECUTABLE, made) : NULL;
    if (*handle)
        return cudaSuccess;
    free_contents(made);
    free(made);
    return error ? error : REFUSE_MEMORY();
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *handle, cudaGraph_t source,
                                 unsigned long long flags)
{
    RUNTIME_CALL(instantiate(handle, source, flags));
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *handle, cudaGraph_t source,
                                          unsigned long long flags)
{
    RUNTIME_CALL(instantiate(handle, source, flags));
}

static cudaError_t set_kernel(cudaGraphExec_t handle, cudaGraphNode_t node_handle,
                              const struct cudaKernelNodeParams *wanted)
{
    executable *found;
    graph_node *node;
    CUDA_TRY(find(handle, &found));
    CUDA_TRY(graph_find_node(node_handle, &node));
    if (node->owner->handle != found->source || node->index >= found->count)
        return REFUSE(cudaErrorInvalidValue, "the node was not in the graph that was instantiated");
    return kernel_node_replace(&found->works[node->index], wanted);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t handle, cudaGraphNode_t node,
                                             const struct cudaKernelNodeParams *launch)
{
    RUNTIME_CALL(set_kernel(handle, node, launch));
}

static enum cudaGraphExecUpdateResult compare(const executable *old, const executable *new)
{
    if (old->count != new->count ||
        memcmp(old->order, new->order, old->count * sizeof *old->order) != 0)
        return cudaGraphExecUpdateErrorTopologyChanged;
    for (size_t i = 0; i < old->count; i++)
        if (old->works[i]->kind != new->works[i]->kind)
            return cudaGraphExecUpdateErrorNodeTypeChanged;
    return cudaGraphExecUpdateSuccess;
}

static cudaError_t update(cudaGraphExec_t handle, cudaGraph_t graph_handle,
                          cudaGraphExecUpdateResultInfo *outcome)
{
    CUDA_REQUIRE(outcome);
    *outcome = (cudaGraphExecUpdateResultInfo){.result = cudaGraphExecUpdateError};
    executable *found, other;
    graph *source;
    CUDA_TRY(find(handle, &found));
    CUDA_TRY(graph_find(graph_handle, &source));
    cudaError_t error = fill(&other, source);
    if (error == cudaSuccess)
        outcome->result = compare(found, &other);
    if (outcome->result == cudaGraphExecUpdateSuccess) {
        operation **old = found->works;
        found->works = other.works;
        other.works = old;
    } else if (error == cudaSuccess) {
        error = REFUSE(cudaErrorGraphExecUpdateFailure,
                       "the graph has other nodes or edges than the one that was instantiated");
    }
    free_contents(&other);
    return error;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t handle, cudaGraph_t source,
                                cudaGraphExecUpdateResultInfo *outcome)
{
    RUNTIME_CALL(update(handle, source, outcome));
}

static cudaError_t upload(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    executable *found;
    CUDA_TRY(find(handle, &found));
    return queue_submit_to(stream_handle, &(operation){.kind = OPERATION_MARK});
}

cudaError_t cudaGraphUpload(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    RUNTIME_CALL(upload(handle, stream_handle));
}

static cudaError_t launch_graph(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    executable *found;
    stream *target;
    CUDA_TRY(find(handle, &found));
    CUDA_TRY(stream_find(stream_handle, &target));
    if (target->capture)
        return stream_capture_refuse(target, "the stream is being captured");
    /* One launch of a graph comes after the last, in whichever stream. */
    if (found->last_end.stream && found->last_end.stream != target)
        CUDA_TRY(
            queue_submit(target, &(operation){.kind = OPERATION_MARK, .after = found->last_end}));
    for (size_t i = 0; i < found->count; i++)
        CUDA_TRY(queue_submit(target, found->works[found->order[i]]));
    found->last_end = stream_end(target);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t handle, cudaStream_t stream_handle)
{
    RUNTIME_CALL(launch_graph(handle, stream_handle));
}

static cudaError_t destroy(cudaGraphExec_t handle)
{
    executable *found;
    CUDA_TRY(find(handle, &found));
    handle_close(handle);
    free_contents(found);
    free(found);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t handle)
{
    RUNTIME_CALL(destroy(handle));
}
