/* A graph of operations, as a program builds it or a capture of streams does. */
#pragma once

#include "program/cudart/records.h"

typedef LIST(size_t) node_indices;

typedef struct graph_node {
    cudaGraphNode_t handle;
    struct graph *owner;
    size_t index;
    operation *work;
    node_indices followers;
    size_t leader_count;
} graph_node;

typedef struct graph {
    cudaGraph_t handle;
    LIST(graph_node *) nodes;
} graph;

cudaError_t graph_create(graph **made);
cudaError_t graph_find(cudaGraph_t handle, graph **found);
cudaError_t graph_find_node(cudaGraphNode_t handle, graph_node **found);
void graph_free(graph *unused);

/* Copies the operation. */
cudaError_t graph_add_node(graph *owner, const operation *work, graph_node **added);
cudaError_t graph_add_edge(graph_node *leader, graph_node *follower);

/* Fills `order` with the index of each node, after those of all that it follows. */
cudaError_t graph_order(const graph *source, size_t *order);
