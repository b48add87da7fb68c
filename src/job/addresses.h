/* A program's addresses that are stored in a job's buffers or parameters. Snapshots keep them as
 * the program had them, so that outputs compare equal wherever the arrays lie. */
#pragma once

#include "job/job.h"

typedef struct address_map {
    size_t count;
    struct {
        uint64_t in_program;
        uint64_t in_job;
        size_t size_bytes;
    } ranges[MOST_BUFFERS];
} address_map;

typedef enum address_direction { ADDRESSES_TO_JOB, ADDRESSES_TO_PROGRAM } address_direction;

/* Notes where a buffer lies now. One that the program did not have is left out. */
void address_map_add(address_map *map, const job_buffer *buffer, uintptr_t location);

/* Rewrites each aligned word that points into one of the buffers, or just past it. */
void address_map_apply(const address_map *map, address_direction direction, void *data,
                       size_t size_bytes);

/* Whether any buffer or parameter holds one. */
bool layout_holds_addresses(const job_layout *layout);

/* Whether a kernel may reach one buffer through another's pointer, or through a stored address. */
bool layout_has_linked_arrays(const job_layout *layout);
