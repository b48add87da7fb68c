/* A job: plain data, enough to repeat some launches on any device. */
#pragma once

#include "base/shared_memory.h"
#include "data/host_array.h"
#include "runtime/arguments.h"
#include "runtime/kernel.h"

enum { MOST_BUFFERS = 320, MOST_LAUNCHES = 16, MOST_SWAPS = 16, MOST_ITERATIONS = 100000 };

/* An array, a variable of the kernels' modules, or one field of either.
 *
 * Structs are a buffer of bytes, followed by a buffer for each field. Only the first is on the
 * device. The others are its columns, which is what gets filled, compared and printed. */
typedef struct job_buffer {
    char name[PARAMETER_NAME_BYTES];
    ww_type type;
    size_t count;
    array_shape shape;
    size_t offset_bytes; /* in a snapshot, which holds the contents of all the job's buffers */
    bool is_variable;
    bool keeps_initialiser; /* the trial writes the variable's own value into the inputs */

    /* Of a capture. Arrays of one region lie as they did in the program's allocation. */
    size_t region; /* 0 for none */
    size_t region_offset_bytes;
    bool is_null; /* the kernel gets a null pointer */

    /* Of a launch from main(), where lengths are exact. */
    bool is_from_main;
    bool is_unwritten;        /* main() never wrote it, so its contents are made up */
    bool is_untyped;          /* only a stored address leads to it */
    bool holds_addresses;     /* see addresses.h */
    uint64_t program_address; /* of its first byte; 0 for none */

    size_t field_count;  /* 0 unless it holds structs */
    size_t struct_bytes; /* of one of those */
    bool is_field;
    size_t field_offset_bytes; /* in its struct */
    size_t field_lanes;        /* its elements in one struct */
} job_buffer;

/* A buffer's address belongs at this position among the parameters. */
typedef struct relocation {
    size_t position_bytes;
    size_t buffer;
} relocation;

typedef struct job_launch {
    launch_shape shape;
    parameter_block parameters;
    bool holds_addresses; /* other than in pointers: see addresses.h */
    size_t relocation_count;
    relocation relocations[MOST_PARAMETERS];
} job_launch;

/* Two buffers that exchange their memory between iterations. */
typedef struct buffer_swap {
    size_t first;
    size_t second;
} buffer_swap;

typedef struct job_layout {
    size_t launch_count;
    job_launch launches[MOST_LAUNCHES];
    uint64_t iterations;
    size_t swap_count;
    buffer_swap swaps[MOST_SWAPS];
    size_t buffer_count;
    job_buffer buffers[MOST_BUFFERS];
    size_t snapshot_bytes;
} job_layout;

/* The images and the inputs are borrowed, so jobs that differ in one can share the other. */
typedef struct job {
    job_layout layout;
    const kernel_image *images[MOST_LAUNCHES];
    const char *kernel_names[MOST_LAUNCHES]; /* as the user gave them; NULL for the only kernel */
    const shared_memory *inputs;
} job;

/* A place in the order in which a job's launches run:
 *
 *     for (job_step step = {0}; layout_next_step(layout, &step);) */
typedef struct job_step {
    uint64_t number; /* from 1 */
    uint64_t iteration;
    size_t launch;
    size_t holders[MOST_BUFFERS]; /* for each buffer, the one whose memory it has after the swaps */
} job_step;

/* After the last launch it returns false, and leaves *step at that launch. */
bool layout_next_step(const job_layout *layout, job_step *step);

static inline uint64_t layout_step_count(const job_layout *layout)
{
    return layout->launch_count * layout->iterations;
}

size_t buffer_bytes(const job_buffer *buffer);
/* What an index into it counts: an element, or a struct. */
size_t buffer_item_bytes(const job_buffer *buffer);
array_view buffer_view(const job_buffer *buffer, const shared_memory *snapshot);

/* Whether one could stand for the other in a kernel, lengths aside. */
bool buffers_have_same_type(const job_buffer *first, const job_buffer *second);

/* The buffer that a pointer parameter is bound to. */
size_t launch_buffer_of(const job_launch *launch, const parameter *pointer);

/* Whether no two parameters share a buffer. */
bool launch_has_distinct_arrays(const job_launch *launch);

/* SIZE_MAX if there is none. */
size_t layout_find_buffer(const job_layout *layout, const char *name);

/* The buffer on the device that this one is, or is a field of. */
size_t layout_whole_of(const job_layout *layout, size_t buffer);

/* Whether it, or the structs that it is a field of, came from a capture. */
bool layout_is_captured(const job_layout *layout, size_t buffer);

/* The same, but not from main(): its length may be a whole pool's, and its type a guess. */
bool layout_is_from_other_program(const job_layout *layout, size_t buffer);

/* Whether another array shares its region. */
bool layout_is_joined(const job_layout *layout, size_t buffer);

bool layout_is_swapped(const job_layout *layout, size_t buffer);
bool layouts_have_same_buffers(const job_layout *first, const job_layout *second);

/* Finds a buffer by its name, or by that of any parameter bound to it. */
ww_status job_find_buffer(const job *searched, const char *name, size_t *buffer);

/* Whether any of its kernels does. */
bool job_uses_clock(const job *asked);
bool job_uses_atomics(const job *asked);

/* What a back end may build into an image for this launch alone. */
launch_constants job_constants(const job *fixed, size_t launch);
