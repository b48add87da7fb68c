/* The order in which a launch's blocks are checked, so that the first few say the most. */
#pragma once

#include "backend/backend.h"

enum { MOST_LEADING_BLOCKS = 7 };

/* The grid's two ends come first, then their neighbours and the middle, and then the rest, evenly
 * spread. With no leading blocks, all go by their number. */
typedef struct block_order {
    uint64_t block_count;
    uint64_t stride;
    size_t leading_count;
    uint64_t leading[MOST_LEADING_BLOCKS];
} block_order;

block_order block_order_create(const launch_shape *shape, bool is_by_number);

static inline uint64_t block_order_turns(const block_order *order)
{
    return order->leading_count + order->block_count;
}

/* False for a turn whose block has had an earlier one. */
bool block_order_at(const block_order *order, uint64_t turn, uint64_t *block);
