/* A graph of operations: its nodes, its edges, and an order in which they can run. */
#include "program/cudart/graph.h"

#include "program/cudart/call.h"
#include "program/cudart/handles.h"
#include "program/cudart/operation.h"

cudaError_t graph_create(graph **made)
{
    graph *record = calloc(1, sizeof *record);
    cudaGraph_t handle = handle_create(HANDLE_GRAPH, record);
    if (!handle) {
        free(record);
        return REFUSE_MEMORY();
    }
    record->handle = handle;
    *made = record;
    return cudaSuccess;
}

cudaError_t graph_find(cudaGraph_t handle, graph **found)
{
    *found = handle_object(HANDLE_GRAPH, handle);
    return *found ? cudaSuccess
                  : REFUSE(cudaErrorInvalidValue, "the graph was destroyed, or never created");
}

cudaError_t graph_find_node(cudaGraphNode_t handle, graph_node **found)
{
    *found = handle_object(HANDLE_NODE, handle);
    return *found ? cudaSuccess
                  : REFUSE(cudaErrorInvalidValue, "the node was destroyed, or never created");
}

static void free_node(graph_node *node)
{
    handle_close(node->handle);
    free(node->work);
    free(node->followers.items);
    free(node);
}

void graph_free(graph *unused)
{
    for (size_t i = 0; i < unused->nodes.count; i++)
        free_node(unused->nodes.items[i]);
    handle_close(unused->handle);
    free((void *)unused->nodes.items);
    free(unused);
}

cudaError_t graph_add_node(graph *owner, const operation *work, graph_node **added)
{
    graph_node *node = malloc(sizeof *node);
    if (!node)
        return REFUSE_MEMORY();
    *node = (graph_node){
        .handle = handle_create(HANDLE_NODE, node), .owner = owner, .index = owner->nodes.count};
    if (!node->handle || operation_copy(work, &node->work) != cudaSuccess ||
        LIST_PUSH(&owner->nodes, node) != WW_OK) {
        free_node(node);
        return REFUSE_MEMORY();
    }
    *added = node;
    return cudaSuccess;
}

cudaError_t graph_add_edge(graph_node *leader, graph_node *follower)
{
    if (leader->owner != follower->owner)
        return REFUSE(cudaErrorInvalidValue, "the two nodes are in different graphs");
    if (LIST_PUSH(&leader->followers, follower->index) != WW_OK)
        return REFUSE_MEMORY();
    follower->leader_count++;
    return cudaSuccess;
}

cudaError_t graph_order(const graph *source, size_t *order)
{
    size_t *leaders_done = calloc(source->nodes.count + 1, sizeof *leaders_done);
    if (!leaders_done)
        return REFUSE_MEMORY();
    size_t count = 0;
    for (size_t i = 0; i < source->nodes.count; i++)
        if (source->nodes.items[i]->leader_count == 0)
            order[count++] = i;
    for (size_t i = 0; i < count; i++)
        FOR_EACH (const size_t, follower, source->nodes.items[order[i]]->followers)
            if (++leaders_done[*follower] == source->nodes.items[*follower]->leader_count)
                order[count++] = *follower;
    free(leaders_done);
    return count == source->nodes.count ? cudaSuccess
                                        : REFUSE(cudaErrorInvalidValue, "the graph has a cycle");
}
