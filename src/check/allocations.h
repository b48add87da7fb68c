/* A program's allocations, and which of their bytes have been written. They lie in a sparse file
 * that the program and its kernels' process both map, each at an address of its own. */
#pragma once

#include "source/signature/signature.h"

#include <stdatomic.h>

enum { MOST_ALLOCATIONS = 1 << 24, SHADOW_WORD_BYTES = 4 };

/* What is kept beside an allocation, for each word of it. */
typedef enum shadow_kind {
    SHADOW_WRITTEN, /* a byte, with a bit for each of the word's */
    SHADOW_WRITER,  /* the rest are stream_history's cells */
    SHADOW_READER,
    SHADOW_SECOND_READER,
    SHADOW_HOST_WRITER,
    SHADOW_HOST_READER,
    SHADOW_COUNT
} shadow_kind;

typedef struct tracked_allocation {
    char name[PARAMETER_NAME_BYTES]; /* only of a variable */
    uintptr_t start;
    size_t size_bytes;
    bool is_on_device;           /* rather than pinned or managed */
    uint32_t site;               /* of the call that made it */
    _Atomic uint32_t freed_site; /* 0 while it lives */
    /* Of the first copy or memset that began at its start and did not reach its end; else 0. */
    uint32_t short_copy_site;
    size_t short_copy_bytes;
    _Atomic size_t written_bytes; /* all before this are written, whatever the shadow says */
    _Atomic uint64_t shadows[SHADOW_COUNT]; /* offsets from the registry; 0 until first needed */
} tracked_allocation;

/* Zeroed but for `room_bytes` is empty. The shadows follow it, and take memory only where used. */
typedef struct allocation_registry {
    size_t room_bytes;
    _Atomic size_t used_bytes;
    _Atomic bool lacks_room;
    _Atomic size_t count;
    _Atomic size_t freed_count;
    uint32_t freed[MOST_ALLOCATIONS]; /* their numbers, in the order of freeing */
    tracked_allocation items[MOST_ALLOCATIONS];
} allocation_registry;

/* NULL if there is no room for it. Any thread of either process may call this. */
void *allocation_add_shadow(allocation_registry *registry, tracked_allocation *owner,
                            shadow_kind kind);

/* NULL if it has never been needed. */
static inline void *allocation_find_shadow(allocation_registry *registry,
                                           const tracked_allocation *owner, shadow_kind kind)
{
    uint64_t offset_bytes = owner->shadows[kind];
    return offset_bytes ? (char *)registry + offset_bytes : NULL;
}

static inline void *allocation_shadow(allocation_registry *registry, tracked_allocation *owner,
                                      shadow_kind kind)
{
    return owner->shadows[kind] ? allocation_find_shadow(registry, owner, kind)
                                : allocation_add_shadow(registry, owner, kind);
}

/* Gives its shadows' memory back. */
void allocation_retire(allocation_registry *registry, tracked_allocation *freed, uint32_t site);

/* The bits of those bytes of a word that lie in [offset_bytes, end_bytes). */
static inline unsigned shadow_word_mask(size_t word, size_t offset_bytes, size_t end_bytes)
{
    size_t start_bytes = word * SHADOW_WORD_BYTES;
    size_t first = larger(offset_bytes, start_bytes) - start_bytes;
    size_t end = smaller(end_bytes - start_bytes, SHADOW_WORD_BYTES);
    return (1U << end) - (1U << first);
}

void allocation_mark_written(allocation_registry *registry, tracked_allocation *target,
                             size_t offset_bytes, size_t size_bytes);

/* Whether any of these bytes has been written. */
bool allocation_is_written(allocation_registry *registry, const tracked_allocation *asked,
                           size_t offset_bytes, size_t size_bytes);

/* After a copy: those bytes become written that were so in the source, or all if that is NULL. */
void allocation_copy_written(allocation_registry *registry, tracked_allocation *target,
                             size_t target_offset_bytes, const tracked_allocation *source,
                             size_t source_offset_bytes, size_t size_bytes);
