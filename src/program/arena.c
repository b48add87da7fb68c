/* Mapping the arena, and opening its allocations to this process. */
#include "program/arena.h"

#include "base/list.h"

#include <sys/mman.h>

enum {
    MARGIN_BYTES = 1 << 20,
    /* What one page table covers, so that the table goes with the slot. */
    SLOT_UNIT_BYTES = 2 << 20,
    /* Linux allows a process about 65,000 mappings. Past this many allocations, whole slots are
     * opened and none is closed, so that neighbours share one mapping. */
    MOST_FENCED = 12000
};

static int arena = -1;
static size_t open_count;

static void *map_closed(uintptr_t address, size_t size_bytes, int placing)
{
    return mmap(pointer_of_address(address), size_bytes, PROT_NONE,
                MAP_SHARED | MAP_NORESERVE | placing, arena, (off_t)(address - ARENA_ADDRESS));
}

bool arena_map(int descriptor)
{
    arena = descriptor;
    void *mapped = map_closed(ARENA_ADDRESS, ARENA_BYTES, MAP_FIXED_NOREPLACE);
    if (mapped != pointer_of_address(ARENA_ADDRESS)) {
        arena = -1;
        return false;
    }
    /* A core dump would fill in every hole. */
    madvise(mapped, ARENA_BYTES, MADV_DONTDUMP);
    return true;
}

int arena_descriptor(void)
{
    return arena;
}

size_t arena_slot_bytes(size_t size_bytes)
{
    return round_up(size_bytes, SLOT_UNIT_BYTES) + 2 * ARENA_GAP_BYTES;
}

bool arena_open(uintptr_t address, size_t size_bytes)
{
    bool is_fenced = open_count < MOST_FENCED;
    uintptr_t start = address - (is_fenced ? MARGIN_BYTES : ARENA_GAP_BYTES);
    size_t opened_bytes = is_fenced ? round_up(size_bytes, MARGIN_BYTES) + 2 * (size_t)MARGIN_BYTES
                                    : arena_slot_bytes(size_bytes);
    if (mprotect(pointer_of_address(start), opened_bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    open_count++;
    return true;
}

void arena_close(uintptr_t address, size_t size_bytes)
{
    if (open_count-- > MOST_FENCED)
        return;
    void *slot = map_closed(address - ARENA_GAP_BYTES, arena_slot_bytes(size_bytes), MAP_FIXED);
    if (slot != MAP_FAILED)
        madvise(slot, arena_slot_bytes(size_bytes), MADV_DONTDUMP);
}
