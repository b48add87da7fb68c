#include "check/ordering.h"

#include "check/fences.h"

#include <stdlib.h>
#include <string.h>

ww_status orderings_create(size_t count, ordering **orders)
{
    *orders = calloc(count, sizeof **orders);
    if (!*orders)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++)
        (*orders)[i].worker = (unsigned)i;
    return fences_create(*orders, count);
}

void orderings_begin_launch(ordering *orders, size_t count)
{
    uint32_t latest = 0;
    for (size_t i = 0; i < count; i++)
        latest = larger(latest, orders[i].now);
    for (size_t i = 0; i < count; i++)
        orders[i].now = orders[i].launch_start = latest + 1;
    fences_begin_launch(orders, count);
}

bool ordering_is_spent(const ordering *order)
{
    enum { MARGIN = 1 << 24 };
    return order->now > stamp_time(UINT64_MAX) - MARGIN;
}

void ordering_begin_block(ordering *order, uint64_t block)
{
    order->block_start = order->last_barrier = ++order->now;
    fences_begin_block(order, block);
}

void ordering_pass_barrier(ordering *order)
{
    order->last_barrier = ++order->now;
    fences_pass_barrier(order);
}

void ordering_join_lanes(ordering *order, unsigned warp, unsigned lanes)
{
    order->last_join[warp] = ++order->now;
    fences_join_lanes(order, warp);
    if (lanes == UINT32_MAX) {
        order->last_full_join[warp] = order->now;
        return;
    }
    uint32_t(*known)[WARP_THREADS] = order->known[warp];
    uint32_t joined[WARP_THREADS] = {0};
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        if (!(lanes >> lane & 1))
            continue;
        known[lane][lane] = order->now;
        for (unsigned other = 0; other < WARP_THREADS; other++)
            joined[other] = larger(joined[other], known[lane][other]);
    }
    for (unsigned lane = 0; lane < WARP_THREADS; lane++)
        if (lanes >> lane & 1)
            memcpy(known[lane], joined, sizeof joined);
}
