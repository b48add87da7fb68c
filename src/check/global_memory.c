/* Laying out a job's arrays, and following a program's allocations. */
#include "check/global_memory.h"

#include <sys/mman.h>
#include <unistd.h>

/* Any 32-bit index of 16-byte elements stays within an array's own part. */
enum { WIDEST_SPACING_BITS = 38 };

static bool place_array(const job_buffer *buffer, int inputs, uintptr_t middle, region *array)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t lead_bytes = buffer->offset_bytes % page_bytes;
    size_t mapped_bytes = round_up(lead_bytes + buffer_bytes(buffer), page_bytes);
    *array = (region){.space = SPACE_GLOBAL,
                      .start = middle + lead_bytes,
                      .size_bytes = buffer_bytes(buffer),
                      .item_bytes = buffer_item_bytes(buffer)};
    FORMAT(array->name, "%s", buffer->name);
    char *pages = (char *)middle; /* NOLINT(performance-no-int-to-ptr) */
    int access = PROT_READ | PROT_WRITE;
    return mprotect(pages - MARGIN_BYTES, mapped_bytes + 2 * MARGIN_BYTES, access) == 0 &&
           (buffer_bytes(buffer) == 0 ||
            mmap(pages, mapped_bytes, access, MAP_PRIVATE | MAP_FIXED, inputs,
                 (off_t)(buffer->offset_bytes - lead_bytes)) != MAP_FAILED);
}

static ww_status add_array(global_memory *memory, region bounds, tracked_allocation *record)
{
    address_range range = {bounds.start, bounds.size_bytes, memory->arrays.count};
    WW_TRY(LIST_PUSH(&memory->arrays, ((global_array){.bounds = bounds,
                                                      .record = record,
                                                      .history.size_bytes = bounds.size_bytes})));
    return address_index_add(&memory->index, range);
}

ww_status global_memory_create(const job_layout *layout, int inputs, global_memory *memory)
{
    size_t least_bytes = 2 * (layout->snapshot_bytes + 2 * MARGIN_BYTES);
    void *reserved = MAP_FAILED;
    unsigned spacing_bits = WIDEST_SPACING_BITS + 1;
    while (reserved == MAP_FAILED && (size_t)1 << --spacing_bits >= least_bytes)
        reserved = mmap(NULL, larger(layout->buffer_count, 1) << spacing_bits, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    memory->start = (uintptr_t)reserved;
    memory->reserved_bytes = layout->buffer_count << spacing_bits;
    bool is_placed = reserved != MAP_FAILED;
    for (size_t i = 0; is_placed && i < layout->buffer_count; i++) {
        region bounds;
        is_placed = place_array(&layout->buffers[i], inputs,
                                memory->start + ((2 * i + 1) << (spacing_bits - 1)), &bounds);
        WW_TRY(add_array(memory, bounds, NULL));
    }
    return is_placed ? WW_OK : FAIL(WW_ERROR_MEMORY, "too little memory to check the arrays");
}

ww_status global_memory_follow(global_memory *memory)
{
    allocation_registry *registry = memory->registry;
    size_t freed_count = registry->freed_count;
    while (memory->arrays.count < registry->count) {
        tracked_allocation *record = &registry->items[memory->arrays.count];
        region bounds = {.space = SPACE_GLOBAL,
                         .start = record->start,
                         .size_bytes = record->size_bytes,
                         .allocation = (uint32_t)memory->arrays.count,
                         .site = record->site};
        FORMAT(bounds.name, "%s", record->name);
        WW_TRY(add_array(memory, bounds, record));
    }
    for (; memory->freed_count < freed_count; memory->freed_count++)
        history_clear(&memory->arrays.items[registry->freed[memory->freed_count]].history);
    return WW_OK;
}

bool global_memory_open(uintptr_t address, size_t size_bytes)
{
    enum { MOST_OPENINGS = 1 << 14 };
    static _Atomic unsigned openings;
    /* Neighbouring threads stray onto the same pages. */
    static _Thread_local uintptr_t opened_start, opened_end;
    if (address >= opened_start && address + size_bytes <= opened_end)
        return true;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uintptr_t start = address - address % page_bytes;
    size_t span_bytes = round_up(address - start + size_bytes, page_bytes);
    if (openings++ >= MOST_OPENINGS || size_bytes >= HARMLESS_BYTES ||
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        mprotect((void *)start, span_bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    opened_start = start;
    opened_end = start + span_bytes;
    return true;
}

global_array *global_memory_find(const global_memory *memory, uintptr_t address)
{
    const address_range *nearest = address_index_nearest(&memory->index, address);
    if (!nearest || (address - memory->start >= memory->reserved_bytes &&
                     address - nearest->start >= nearest->size_bytes))
        return NULL;
    return &memory->arrays.items[nearest->number];
}
