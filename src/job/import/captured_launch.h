/* One launch of another program, as plain data. The profiler's agent includes this too. */
#pragma once

#include "backend/backend.h"

/* An allocation's bytes before the launch, and after it if they differ. */
#define BEFORE_FILE "allocation-%zu.before"
#define AFTER_FILE "allocation-%zu.after"

/* Eight bytes among the parameters that point into an allocation, or just past it. */
typedef struct captured_pointer {
    size_t parameter;
    size_t position_bytes; /* in the parameter */
    size_t allocation;
    size_t offset_bytes; /* in the allocation */
} captured_pointer;

typedef struct captured_launch {
    char symbol[SYMBOL_BYTES];
    launch_shape shape;
    size_t parameter_count;
    struct {
        size_t offset_bytes; /* in `bytes` */
        size_t size_bytes;
    } parameters[MOST_PARAMETERS];
    unsigned char bytes[PARAMETER_LIMIT_BYTES];
    size_t pointer_count;
    captured_pointer pointers[MOST_PARAMETERS];
    size_t allocation_count;
    struct {
        uint64_t address;
        size_t size_bytes;
    } allocations[MOST_PARAMETERS];
} captured_launch;
