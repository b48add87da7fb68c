/* Moving a thread's neighbouring elements as one wide access. */
#pragma once

#include "rewrite/domain.h"

/* The accesses of one array at one index. */
typedef struct packed_array {
    const memory_access *first;
    node_list elements;
    bool is_loaded;
    bool is_stored;
} packed_array;

typedef struct pack_plan {
    LIST(packed_array) arrays;
    uint32_t width; /* in elements */
    const char *widest_type;
} pack_plan;

/* Along the domain's first axis. It has no arrays if none can be packed. */
pack_plan packs_find(rewriter *state, const domain *threads);

/* One turn of a loop that takes `$width` items from the first axis's value on. */
const char *packs_write_turn(rewriter *state, const domain *threads, const pack_plan *plan,
                             const char *const values[3], const replacement_list *changes);
