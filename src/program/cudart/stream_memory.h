/* Memory that is allocated and freed in the order of a stream, or by a graph. */
#pragma once

#include "program/cudart/records.h"

/* Allocates for a graph's node. The address stays the same in every launch of the graph. */
cudaError_t stream_memory_prepare_node(size_t size_bytes, operation *node);
cudaError_t stream_memory_prepare_free(void *pointer, bool is_in_graph, operation *next);
