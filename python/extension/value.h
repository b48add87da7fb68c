/* The values of arrays: stored, or pending as a graph of elementwise operations.
 *
 * A value is `count` elements in C order. The inputs of an operation have its count, or else are
 * tables, so a graph is one map. The GIL guards all of this. */
#pragma once

#include "device.h"

enum { MOST_DIMENSIONS = 32, MOST_INPUTS = 3 };

/* Where the elements of a view lie in stored ones. No axis has one element. */
typedef struct element_places {
    Py_ssize_t offset;
    int dimensions;
    Py_ssize_t shape[MOST_DIMENSIONS];
    Py_ssize_t strides[MOST_DIMENSIONS];
} element_places;

/* A value or a number, and the type that an operation takes it as. */
typedef struct value_input {
    struct graph_value *value; /* NULL for a number */
    ww_type type;
    bool is_table; /* the value is stored, and the operation gets all of it */
    ww_type number_type;
    ww_argument number;
} value_input;

typedef struct graph_value {
    device_object *device;
    ww_type type;
    size_t count;
    int references;
    uint32_t label;   /* tells alike the last few operations that led to it */
    ww_array *memory; /* NULL while it is pending */
    bool is_disowned; /* by its Array, so that only pending values keep it */
    int unrepeated;   /* how many operations led to it, lately, in graphs that came only once */

    /* While it is pending. With `places` it is a view of its input, which is stored. */
    const char *function; /* of operations.cuh; NULL only converts */
    bool has_loop;
    element_places *places;
    int input_count;
    value_input inputs[MOST_INPUTS];
    bool was_computed; /* as part of other work, and not kept */
    bool is_abandoned; /* its one reference is its own, until it has been computed */
    struct graph_value *older, *newer;

    /* For one evaluation. */
    bool is_chosen;
    int inner_uses;
    int name;
} graph_value;

/* These take the memory or the inputs' references, also on failure. */
graph_value *value_from_memory(device_object *device, ww_array *memory);
graph_value *value_pending(const graph_value *description);
graph_value *value_convert(graph_value *source, ww_type type);

static inline graph_value *value_retain(graph_value *held)
{
    held->references++;
    return held;
}

/* Accepts NULL. */
void value_release(graph_value *held);

/* The same, for the reference of the Array whose value it was. */
void value_disown(graph_value *held);

/* Between a call with 1 and one with -1, an expression that is dropped unused stays pending. */
void values_keep_unused(int change);

/* A pending value is now in `memory`, which it takes. */
void value_store(graph_value *computed, ww_array *memory);

/* Whether they follow each other in memory. */
static inline bool places_are_contiguous(const element_places *places)
{
    return places->dimensions == 0 || (places->dimensions == 1 && places->strides[0] == 1);
}

size_t type_bytes(ww_type type);
