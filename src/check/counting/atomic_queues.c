/* The cache makes one sector's atomics at a time, and one for each address among those. */
#include "check/counting/atomic_queues.h"

#include "check/counting/request_cost.h"

#include <math.h>

enum { MOST_QUEUES = 1 << 18 };

static void lengthen(atomic_queues *all, uint64_t key, double turns, uint64_t block,
                     logged_queue *busiest)
{
    int place = key_index_find(&all->index, key);
    if (place == KEY_ABSENT && LIST_PUSH(&all->queues, (atomic_queue){0}) == WW_OK) {
        place = key_index_add(&all->index, key, MOST_QUEUES);
        all->queues.count = all->index.count;
    }
    if (place == KEY_ABSENT)
        return;
    atomic_queue *queue = &all->queues.items[place];
    if (queue->block != block)
        *queue = (atomic_queue){queue->in_sample, 0, 0, block, queue->block_count + 1};
    queue->in_sample += turns;
    queue->in_block += turns;
    /* One visit in a late turn of a loop is no sign that the turns around it come here too. */
    if (++queue->block_visits > 1)
        busiest->in_one_block = fmax(busiest->in_one_block, queue->in_block);
    if (queue->block_count > 1 && queue->in_sample > busiest->in_sample) {
        busiest->in_sample = queue->in_sample;
        busiest->blocks = queue->block_count;
    }
}

/* The most lanes at one address of this lane's sector; 0 unless it is the sector's first lane. */
static unsigned turns_of_sector(const warp_request *request, unsigned lane)
{
    unsigned most = 0;
    for (unsigned other = 0; other < WARP_THREADS; other++) {
        if (!(request->lanes >> other & 1) ||
            (request->offsets_bytes[other] ^ request->offsets_bytes[lane]) >= SECTOR_BYTES)
            continue;
        if (other < lane)
            return 0;
        most = (unsigned)larger(most, request_lanes_at(request, other));
    }
    return most;
}

void atomic_queues_add(atomic_queues *all, count_log *log, const access_facts *access,
                       const warp_request *request, double weight, block_group group)
{
    uint64_t block = count_log_blocks(log);
    logged_array *array = &log->arrays[access->array];
    uint64_t address_key = (uint64_t)access->array << 33;
    uint64_t line_key = address_key | 1ULL << 32;
    /* The compiler combines a warp's integers if they all go to one address. */
    bool is_combined = access->is_integer_atomic && is_broadcast(request);
    for (unsigned lane = 0; lane < WARP_THREADS; lane++) {
        if (!(request->lanes >> lane & 1))
            continue;
        uint32_t offset_bytes = request->offsets_bytes[lane];
        unsigned turns = turns_of_sector(request, lane);
        lengthen(all, address_key | offset_bytes, weight, block, &array->address_queue);
        if (turns == 0)
            continue;
        double line_turns = is_combined ? weight : weight * turns;
        array->line_turns[group] += line_turns;
        lengthen(all, line_key | offset_bytes / CACHE_LINE_BYTES, line_turns, block,
                 &array->line_queue);
    }
}

void atomic_queues_clear(atomic_queues *all)
{
    key_index_clear(&all->index);
    all->queues.count = 0;
}
