/* A table of host code's blocks. It forgets one whose slot another takes. */
#include "program/cudart/checks/host_blocks.h"

#include "program/cudart/allocations.h"

#include <malloc.h>

enum { SLOT_BITS = 14 };

typedef struct host_block {
    const void *start;
    size_t size_bytes;
    size_t usable_bytes;
    size_t header;
} host_block;

/* No thread waits for a slot that another has taken, since the program may fork at any time. */
static struct block_slot {
    atomic_flag is_taken;
    host_block block;
} slots[1 << SLOT_BITS];

static struct block_slot *take_slot(const void *start)
{
    struct block_slot *slot = &slots[(uintptr_t)start * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
    return atomic_flag_test_and_set(&slot->is_taken) ? NULL : slot;
}

/* The size that the C library keeps before a block, less its flags. It tells when a library, whose
 * calls are not seen, has resized the block. */
static size_t header_of(const void *start)
{
    return ((const size_t *)start)[-1] & ~(size_t)7;
}

void host_blocks_add(void *start, size_t size_bytes)
{
    struct block_slot *slot = start ? take_slot(start) : NULL;
    if (!slot)
        return;
    slot->block = (host_block){start, size_bytes, malloc_usable_size(start), header_of(start)};
    atomic_flag_clear(&slot->is_taken);
}

void host_blocks_remove(const void *start)
{
    struct block_slot *slot = take_slot(start);
    if (!slot)
        return;
    if (slot->block.start == start)
        slot->block = (host_block){0};
    atomic_flag_clear(&slot->is_taken);
}

/* Zeroed unless a block starts there. */
static host_block find_block(const void *start)
{
    struct block_slot *slot = start ? take_slot(start) : NULL;
    if (!slot)
        return (host_block){0};
    host_block block = slot->block;
    atomic_flag_clear(&slot->is_taken);
    return block.start == start ? block : (host_block){0};
}

/* As for `&h_x` where `h_x` is meant. A small struct could look the same by chance. */
static void check_pointer(const operation *copy, const memory_range *side)
{
    enum { FEWEST_BYTES = 128 };
    const void *held;
    if (side->width_bytes < FEWEST_BYTES || range_span_bytes(side) != side->width_bytes)
        return;
    memcpy(&held, side->address, sizeof held);
    if (find_block(held).size_bytes != side->width_bytes)
        return;
    host_defect *found = host_defect_add(HOST_COPY_OF_POINTER, site_of_call(&copy->site), "");
    if (found && found->count == 1)
        FORMAT(found->reason, "%s %zu bytes", side->is_written ? "writes" : "reads",
               side->width_bytes);
}

static void check_side(const operation *copy, const memory_range *side)
{
    host_block block = find_block(side->address);
    if (!block.start) {
        check_pointer(copy, side);
        return;
    }
    if (range_span_bytes(side) <= block.usable_bytes || header_of(block.start) != block.header)
        return;
    host_defect *found = host_defect_add(HOST_COPY_OVERRUN, site_of_call(&copy->site), "");
    if (found && found->count == 1)
        FORMAT(found->reason, "%s %zu bytes of a host array that was allocated with only %zu",
               side->is_written ? "writes" : "reads", range_span_bytes(side), block.size_bytes);
}

void host_blocks_check_copy(const operation *copy)
{
    for (size_t i = 0; i < copy->range_count; i++)
        if (!copy->ranges[i].owner)
            check_side(copy, &copy->ranges[i]);
}
