/* Gathering a block's lanes into requests, in the loop turns that are sampled. */
#pragma once

#include "base/list.h"
#include "check/counting/key_index.h"
#include "check/counting/loop_turns.h"

/* A site is a basic block, by its number, or an access, numbered on from those. */
enum {
    FIRST_ACCESS_SITE = MOST_BASIC_BLOCKS,
    MOST_SAMPLED_SITES = FIRST_ACCESS_SITE + MOST_COUNTED_ACCESSES,
    MOST_BLOCK_WARPS = MOST_THREADS / WARP_THREADS
};

typedef struct sampled_request {
    uint16_t site;
    uint16_t warp;
    float weight;
    uint32_t lanes;
    uint32_t addresses; /* its place among those, if it is an access */
} sampled_request;

typedef struct lane_offsets {
    uint32_t bytes[WARP_THREADS];
} lane_offsets;

/* One warp's use of one site. */
typedef struct site_use {
    uint32_t executions; /* by all its lanes, sampled or not */
    uint32_t request_count;
} site_use;

/* Zeroed is empty. */
typedef struct request_sample {
    key_index index;
    LIST(sampled_request) requests;
    LIST(lane_offsets) addresses;
    site_use uses[MOST_SAMPLED_SITES][MOST_BLOCK_WARPS];
} request_sample;

void request_sample_clear(request_sample *sample, size_t basic_block_count, size_t access_count);

void request_sample_join(request_sample *sample, unsigned site, unsigned thread,
                         const loop_turn *turn, uint32_t offset_bytes);

static inline void request_sample_note(request_sample *sample, unsigned site, unsigned thread,
                                       const loop_turn *turn, uint32_t offset_bytes)
{
    sample->uses[site][thread / WARP_THREADS].executions++;
    if (turn->weight > 0)
        request_sample_join(sample, site, thread, turn, offset_bytes);
}
