/* The shadows of a program's allocations, and the marks of what has been written. */
#include "check/allocations.h"

#include <sys/mman.h>

/* A shadow of this size or more has pages of its own, on any host. */
enum { LARGEST_PAGE_BYTES = 64 << 10, WHOLE_WORD = (1 << SHADOW_WORD_BYTES) - 1 };

static size_t shadow_bytes(const tracked_allocation *owner, shadow_kind kind)
{
    size_t words = owner->size_bytes / SHADOW_WORD_BYTES + 1;
    return round_up(kind == SHADOW_WRITTEN ? words : words * sizeof(uint64_t), sizeof(uint64_t));
}

void *allocation_add_shadow(allocation_registry *registry, tracked_allocation *owner,
                            shadow_kind kind)
{
    if (registry->lacks_room)
        return NULL;
    size_t size_bytes = shadow_bytes(owner, kind);
    size_t offset_bytes = sizeof *registry + atomic_fetch_add(&registry->used_bytes, size_bytes);
    if (offset_bytes + size_bytes > registry->room_bytes) {
        registry->lacks_room = true;
        return NULL;
    }
    uint64_t none = 0;
    atomic_compare_exchange_strong(&owner->shadows[kind], &none, offset_bytes);
    return allocation_find_shadow(registry, owner, kind);
}

void allocation_retire(allocation_registry *registry, tracked_allocation *freed, uint32_t site)
{
    freed->freed_site = site;
    registry->freed[registry->freed_count] = (uint32_t)(freed - registry->items);
    registry->freed_count++;
    for (shadow_kind kind = 0; kind < SHADOW_COUNT; kind++) {
        char *shadow = allocation_find_shadow(registry, freed, kind);
        size_t lead_bytes = -(uintptr_t)shadow % LARGEST_PAGE_BYTES;
        size_t size_bytes = shadow_bytes(freed, kind);
        if (shadow && size_bytes > lead_bytes)
            madvise(shadow + lead_bytes,
                    (size_bytes - lead_bytes) / LARGEST_PAGE_BYTES * LARGEST_PAGE_BYTES,
                    MADV_REMOVE);
    }
}

void allocation_mark_written(allocation_registry *registry, tracked_allocation *target,
                             size_t offset_bytes, size_t size_bytes)
{
    size_t end_bytes = offset_bytes + size_bytes;
    if (end_bytes <= target->written_bytes)
        return;
    _Atomic unsigned char *marks = allocation_shadow(registry, target, SHADOW_WRITTEN);
    if (!marks) {
        target->written_bytes = target->size_bytes;
        return;
    }
    for (size_t word = offset_bytes / SHADOW_WORD_BYTES; word * SHADOW_WORD_BYTES < end_bytes;
         word++) {
        unsigned mask = shadow_word_mask(word, offset_bytes, end_bytes);
        if (mask == WHOLE_WORD)
            atomic_store_explicit(&marks[word], WHOLE_WORD, memory_order_relaxed);
        else
            marks[word] |= (unsigned char)mask;
    }
}

bool allocation_is_written(allocation_registry *registry, const tracked_allocation *asked,
                           size_t offset_bytes, size_t size_bytes)
{
    if (offset_bytes < asked->written_bytes)
        return true;
    size_t end_bytes = offset_bytes + size_bytes;
    const _Atomic unsigned char *marks = allocation_find_shadow(registry, asked, SHADOW_WRITTEN);
    for (size_t word = offset_bytes / SHADOW_WORD_BYTES;
         marks && word * SHADOW_WORD_BYTES < end_bytes; word++)
        if (marks[word] & shadow_word_mask(word, offset_bytes, end_bytes))
            return true;
    return false;
}

/* Most copies fill an allocation from its start, and so need no shadow. */
static void mark_copied(allocation_registry *registry, tracked_allocation *target,
                        size_t offset_bytes, size_t size_bytes)
{
    if (offset_bytes <= target->written_bytes)
        target->written_bytes = larger(target->written_bytes, offset_bytes + size_bytes);
    else if (size_bytes > 0)
        allocation_mark_written(registry, target, offset_bytes, size_bytes);
}

/* How many bytes from there on are written, up to `most_bytes`. */
static size_t count_written(allocation_registry *registry, const tracked_allocation *source,
                            size_t offset_bytes, size_t most_bytes)
{
    const _Atomic unsigned char *marks = allocation_find_shadow(registry, source, SHADOW_WRITTEN);
    size_t end_bytes = larger(offset_bytes, source->written_bytes);
    while (marks && end_bytes < offset_bytes + most_bytes) {
        unsigned mask = marks[end_bytes / SHADOW_WORD_BYTES];
        size_t byte = end_bytes % SHADOW_WORD_BYTES;
        if (!(mask >> byte & 1))
            break;
        end_bytes += mask == WHOLE_WORD ? SHADOW_WORD_BYTES - byte : 1;
    }
    return smaller(end_bytes - offset_bytes, most_bytes);
}

void allocation_copy_written(allocation_registry *registry, tracked_allocation *target,
                             size_t target_offset_bytes, const tracked_allocation *source,
                             size_t source_offset_bytes, size_t size_bytes)
{
    if (target_offset_bytes + size_bytes <= target->written_bytes)
        return;
    for (size_t done = 0; done < size_bytes; done++) {
        size_t run_bytes =
            source ? count_written(registry, source, source_offset_bytes + done, size_bytes - done)
                   : size_bytes;
        mark_copied(registry, target, target_offset_bytes + done, run_bytes);
        done += run_bytes;
        if (!source || !source->shadows[SHADOW_WRITTEN])
            return;
    }
}
