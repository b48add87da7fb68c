/* Computing pending values. It keeps the GIL, since any thread may change the graph. */
#pragma once

#include "fused_code.h"

/* Each also stores what it computes on the way, if anything else refers to that. */
int evaluate(graph_value *wanted);
int evaluate_all(device_object *device);
/* Before stored elements change. */
int evaluate_readers(const graph_value *stored);

/* Before each new operation, with its label and the size of its value: ends a graph that has grown
 * long, or that keeps too much memory alive. */
int evaluate_if_due(device_object *device, uint32_t label, size_t size_bytes);

/* Computes a value straight into memory that it does not read: into its places there, or else at
 * indices. Those must be inside, and one that is repeated must have the same value each time. */
int evaluate_into(graph_value *source, ww_array *memory, const element_places *places,
                  graph_value *indices);

/* Runs work on the code of one value, or of two of one length. */
typedef ww_status (*fused_work)(const char *const codes[2], const fused_code *fused, void *context);
int evaluate_within(graph_value *first, graph_value *second, fused_work work, void *context);
