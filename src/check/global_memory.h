/* The arrays that checked kernels can reach: a job's, or a program's allocations. They lie so far
 * apart that a stray address shows which of them it strayed from. */
#pragma once

#include "check/access_history.h"
#include "check/address_index.h"
#include "check/allocations.h"
#include "job/job.h"

/* This near to an array, a stray access harms nothing, and the thread can go on. */
enum { HARMLESS_BYTES = 32 << 10 };

/* On each side of a global array, this much spare memory is there from the start. */
enum { MARGIN_BYTES = 1 << 20 };

typedef struct global_array {
    region bounds;
    tracked_allocation *record; /* NULL for a job's */
    access_history history;
    size_t vector_bytes; /* where it is of vectors, which a GPU loads whole */
    bool is_restricted;  /* by __restrict__ */
    /* The launch in which only const parameters lead to it, until something writes it. */
    _Atomic uint64_t constant_step;
} global_array;

/* Zeroed is empty. It changes only between launches, and the process's end frees it. */
typedef struct global_memory {
    uintptr_t start; /* of the addresses that are kept for arrays */
    size_t reserved_bytes;
    LIST(global_array) arrays;
    address_index index;
    allocation_registry *registry; /* NULL for a job */
    size_t freed_count;
} global_memory;

/* Makes private copies of the job's arrays, numbered as its buffers are. */
ww_status global_memory_create(const job_layout *layout, int inputs, global_memory *memory);

/* Takes over what has been allocated and freed in the registry since the last call. */
ww_status global_memory_follow(global_memory *memory);

/* Puts spare memory under a stray access in the reservation. Returns whether it could. */
bool global_memory_open(uintptr_t address, size_t size_bytes);

/* The array that holds the address, or the nearest to one in the reservation; otherwise NULL. */
global_array *global_memory_find(const global_memory *memory, uintptr_t address);
