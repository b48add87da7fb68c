/* The order in which a launch's blocks are checked. */
#include "check/block_order.h"

#include "backend/cpu/function.h"

static bool is_leading(const block_order *order, uint64_t block)
{
    for (size_t i = 0; i < order->leading_count; i++)
        if (order->leading[i] == block)
            return true;
    return false;
}

block_order block_order_create(const launch_shape *shape, bool is_by_number)
{
    uint64_t count = shape_blocks(shape);
    block_order order = {.block_count = count,
                         .stride = is_by_number ? 1 : spreading_stride(count)};
    const uint64_t wanted[MOST_LEADING_BLOCKS] = {
        0,         count - 1, 1, shape->grid[0], (uint64_t)shape->grid[0] * shape->grid[1],
        count - 2, count / 2};
    for (size_t i = 0; !is_by_number && i < COUNT_OF(wanted); i++)
        if (wanted[i] < count && !is_leading(&order, wanted[i]))
            order.leading[order.leading_count++] = wanted[i];
    return order;
}

bool block_order_at(const block_order *order, uint64_t turn, uint64_t *block)
{
    if (turn < order->leading_count) {
        *block = order->leading[turn];
        return true;
    }
    *block = (uint64_t)((__extension__(unsigned __int128)(turn - order->leading_count)) *
                        order->stride % order->block_count);
    return !is_leading(order, *block);
}
