/* A device's compiled maps and reductions, and launching one. */
#pragma once

#include "runtime/host_arrays.h"
#include "vector/generate.h"

/* A kernel takes some parameters of its own, of which the last points to the result, and then the
 * operands. */
typedef struct vector_program {
    struct vector_program *next;
    cache_key key;
    code_traits traits;
    work_division division;
    size_t first_operand;
    ww_kernel kernel;
} vector_program;

/* A launch while it is being put together. */
typedef struct vector_launch {
    vector_program *program;
    bool is_aligned; /* every vector can be taken in packs */
    host_visit visit;
    parameter_block packed;
} vector_launch;

extern const vector_algorithm map_algorithm, reduce_algorithm;

/* For a map or a whole reduction: packs that suit the operands' types. */
work_division divide_into_packs(const vector_call *call, const code_traits *traits);

/* Finds or compiles the program, and packs the operands. */
ww_status launch_prepare(const vector_call *call, vector_launch *launch);
void launch_set(vector_launch *launch, size_t index, const void *value);
ww_status launch_finish(vector_launch *launch, size_t block_count);

static inline const parameter *program_result(const vector_program *program)
{
    return &program->kernel.signature.parameters[program->first_operand - 1];
}

enum { MOST_REDUCING_BLOCKS = 8192 };

/* The device owns it. Reductions can share it because each is one kernel on the default stream. */
void *reduction_scratch(ww_device *device);
