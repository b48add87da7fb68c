/* How many atomics have to take turns at each address and each cache line of global memory. */
#pragma once

#include "base/list.h"
#include "check/counting/count_log.h"
#include "check/counting/key_index.h"

typedef struct atomic_queue {
    double in_sample;
    double in_block;
    size_t block_visits; /* by lanes of the sample, whatever they stand for */
    uint64_t block;      /* the latest to use it, from 1 */
    size_t block_count;
} atomic_queue;

/* Zeroed is empty. */
typedef struct atomic_queues {
    key_index index;
    LIST(atomic_queue) queues;
} atomic_queues;

/* Adds `weight` such requests of the log's latest block. */
void atomic_queues_add(atomic_queues *all, count_log *log, const access_facts *access,
                       const warp_request *request, double weight, block_group group);

void atomic_queues_clear(atomic_queues *all);
