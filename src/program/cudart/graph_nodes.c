/* The calls that build a graph node by node, and that ask about one. */
#include "program/cudart/graph_nodes.h"

#include "program/cudart/call.h"
#include "program/cudart/copies.h"
#include "program/cudart/graph.h"
#include "program/cudart/launches.h"
#include "program/cudart/operation.h"
#include "program/cudart/registry.h"
#include "program/cudart/stream_memory.h"
#include "program/cudart/streams.h"

static cudaError_t create(cudaGraph_t *handle, unsigned flags)
{
    CUDA_REQUIRE(handle);
    if (flags != 0)
        return REFUSE(cudaErrorInvalidValue, "the flags must be 0");
    graph *made;
    CUDA_TRY(graph_create(&made));
    *handle = made->handle;
    return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t *handle, unsigned flags)
{
    RUNTIME_CALL(create(handle, flags));
}

static cudaError_t copy_nodes(graph *target, const graph *source)
{
    graph_node *added;
    for (size_t i = 0; i < source->nodes.count; i++)
        CUDA_TRY(graph_add_node(target, source->nodes.items[i]->work, &added));
    for (size_t i = 0; i < source->nodes.count; i++)
        FOR_EACH (const size_t, follower, source->nodes.items[i]->followers)
            CUDA_TRY(graph_add_edge(target->nodes.items[i], target->nodes.items[*follower]));
    return cudaSuccess;
}

static cudaError_t clone_graph(cudaGraph_t *copy, cudaGraph_t handle)
{
    CUDA_REQUIRE(copy);
    graph *source, *made;
    CUDA_TRY(graph_find(handle, &source));
    CUDA_TRY(graph_create(&made));
    cudaError_t error = copy_nodes(made, source);
    if (error == cudaSuccess)
        *copy = made->handle;
    else
        graph_free(made);
    return error;
}

cudaError_t cudaGraphClone(cudaGraph_t *copy, cudaGraph_t handle)
{
    RUNTIME_CALL(clone_graph(copy, handle));
}

static cudaError_t destroy(cudaGraph_t handle)
{
    graph *found;
    CUDA_TRY(graph_find(handle, &found));
    graph_free(found);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t handle)
{
    RUNTIME_CALL(destroy(handle));
}

static cudaError_t get_nodes(cudaGraph_t handle, cudaGraphNode_t *nodes, size_t *count)
{
    CUDA_REQUIRE(count);
    graph *found;
    CUDA_TRY(graph_find(handle, &found));
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = i < found->nodes.count ? found->nodes.items[i]->handle : NULL;
    *count = nodes ? smaller(*count, found->nodes.count) : found->nodes.count;
    return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t handle, cudaGraphNode_t *nodes, size_t *count)
{
    RUNTIME_CALL(get_nodes(handle, nodes, count));
}

static cudaError_t get_type(cudaGraphNode_t handle, enum cudaGraphNodeType *type)
{
    static const enum cudaGraphNodeType types[] = {
        [OPERATION_MARK] = cudaGraphNodeTypeEmpty,
        [OPERATION_LAUNCH] = cudaGraphNodeTypeKernel,
        [OPERATION_COPY] = cudaGraphNodeTypeMemcpy,
        [OPERATION_FILL] = cudaGraphNodeTypeMemset,
        [OPERATION_HOST_FUNCTION] = cudaGraphNodeTypeHost,
        [OPERATION_ALLOCATE] = cudaGraphNodeTypeMemAlloc,
        [OPERATION_FREE] = cudaGraphNodeTypeMemFree,
        [OPERATION_LIBRARY] = cudaGraphNodeTypeKernel};
    CUDA_REQUIRE(type);
    graph_node *node;
    CUDA_TRY(graph_find_node(handle, &node));
    *type = types[node->work->kind];
    return cudaSuccess;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, enum cudaGraphNodeType *type)
{
    RUNTIME_CALL(get_type(node, type));
}

static cudaError_t find_member(const graph *owner, const cudaGraphNode_t *nodes, size_t index,
                               graph_node **found)
{
    CUDA_REQUIRE(nodes);
    CUDA_TRY(graph_find_node(nodes[index], found));
    return (*found)->owner == owner
               ? cudaSuccess
               : REFUSE(cudaErrorInvalidValue, "a node belongs to another graph");
}

static cudaError_t add_edges(cudaGraph_t handle, const cudaGraphNode_t *from,
                             const cudaGraphNode_t *to, size_t count)
{
    graph *owner;
    CUDA_TRY(graph_find(handle, &owner));
    for (size_t i = 0; i < count; i++) {
        graph_node *leader, *follower;
        CUDA_TRY(find_member(owner, from, i, &leader));
        CUDA_TRY(find_member(owner, to, i, &follower));
        CUDA_TRY(graph_add_edge(leader, follower));
    }
    return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t handle, const cudaGraphNode_t *from,
                                     const cudaGraphNode_t *to, size_t count)
{
    RUNTIME_CALL(add_edges(handle, from, to, count));
}

typedef struct node_place {
    cudaGraphNode_t *node;
    cudaGraph_t graph;
    const cudaGraphNode_t *after;
    size_t after_count;
} node_place;

/* `prepared` is what came of preparing *work. */
static cudaError_t add_node(node_place place, cudaError_t prepared, const operation *work)
{
    CUDA_TRY(prepared);
    CUDA_REQUIRE(place.node);
    graph *owner;
    graph_node *leader, *added;
    CUDA_TRY(graph_find(place.graph, &owner));
    for (size_t i = 0; i < place.after_count; i++)
        CUDA_TRY(find_member(owner, place.after, i, &leader));
    CUDA_TRY(graph_add_node(owner, work, &added));
    for (size_t i = 0; i < place.after_count; i++) {
        CUDA_TRY(find_member(owner, place.after, i, &leader));
        CUDA_TRY(graph_add_edge(leader, added));
    }
    *place.node = added->handle;
    return cudaSuccess;
}

/* The body of a function with CUDA's four parameters that place a node. `prepare` fills in `work`.
 */
#define ADD_NODE(prepare)                                                                          \
    operation work = {.kind = OPERATION_MARK};                                                     \
    RUNTIME_CALL(add_node((node_place){node, handle, after, after_count}, prepare, &work))

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                  const cudaGraphNode_t *after, size_t after_count)
{
    ADD_NODE(cudaSuccess);
}

static cudaError_t kernel_node_prepare(const struct cudaKernelNodeParams *wanted, operation *next)
{
    CUDA_REQUIRE(wanted);
    program_kernel *kernel;
    CUDA_TRY(registry_kernel(wanted->func, &kernel));
    return launch_prepare(
        launch_of(kernel, wanted->gridDim, wanted->blockDim, wanted->sharedMemBytes),
        wanted->kernelParams, next);
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                   const cudaGraphNode_t *after, size_t after_count,
                                   const struct cudaKernelNodeParams *launch)
{
    ADD_NODE(kernel_node_prepare(launch, &work));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                   const cudaGraphNode_t *after, size_t after_count,
                                   const struct cudaMemcpy3DParms *copy)
{
    ADD_NODE(copy_prepare_3d(copy, &work));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t *node, cudaGraph_t handle,
                                     const cudaGraphNode_t *after, size_t after_count, void *target,
                                     const void *source, size_t size, enum cudaMemcpyKind kind)
{
    ADD_NODE(copy_prepare(range_of_bytes(target, size), range_of_bytes(source, size), kind, &work));
}

static cudaError_t prepare_fill(const struct cudaMemsetParams *fill, operation *next)
{
    CUDA_REQUIRE(fill);
    if (fill->elementSize != 1 && fill->elementSize != 2 && fill->elementSize != 4)
        return REFUSE(cudaErrorInvalidValue, "an element has 1, 2 or 4 bytes, not %u",
                      fill->elementSize);
    memory_range target =
        range_of_bytes(fill->dst, smaller(fill->width, ARENA_BYTES) * fill->elementSize);
    target.rows = fill->height;
    target.row_pitch_bytes = fill->pitch;
    return fill_prepare(target, &fill->value, fill->elementSize, next);
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                   const cudaGraphNode_t *after, size_t after_count,
                                   const struct cudaMemsetParams *fill)
{
    ADD_NODE(prepare_fill(fill, &work));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                 const cudaGraphNode_t *after, size_t after_count,
                                 const struct cudaHostNodeParams *call)
{
    ADD_NODE(host_function_prepare(call, &work));
}

static cudaError_t prepare_allocation(struct cudaMemAllocNodeParams *wanted, operation *next)
{
    CUDA_REQUIRE(wanted);
    CUDA_TRY(stream_memory_prepare_node(wanted->bytesize, next));
    wanted->dptr = next->ranges[0].address;
    return cudaSuccess;
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                     const cudaGraphNode_t *after, size_t after_count,
                                     struct cudaMemAllocNodeParams *wanted)
{
    ADD_NODE(prepare_allocation(wanted, &work));
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t *node, cudaGraph_t handle,
                                    const cudaGraphNode_t *after, size_t after_count, void *pointer)
{
    ADD_NODE(stream_memory_prepare_free(pointer, true, &work));
}

cudaError_t kernel_node_replace(operation **work, const struct cudaKernelNodeParams *wanted)
{
    if ((*work)->kind != OPERATION_LAUNCH)
        return REFUSE(cudaErrorInvalidValue, "the node is no kernel's");
    operation next, *copy;
    CUDA_TRY(kernel_node_prepare(wanted, &next));
    CUDA_TRY(operation_copy(&next, &copy));
    free(*work);
    *work = copy;
    return cudaSuccess;
}

static cudaError_t set_kernel(cudaGraphNode_t handle, const struct cudaKernelNodeParams *wanted)
{
    graph_node *node;
    CUDA_TRY(graph_find_node(handle, &node));
    return kernel_node_replace(&node->work, wanted);
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
                                         const struct cudaKernelNodeParams *launch)
{
    RUNTIME_CALL(set_kernel(node, launch));
}
