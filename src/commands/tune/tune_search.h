/* The order in which a space is searched. Pure: the caller measures, and says how. */
#pragma once

#include "job/bind/space.h"

typedef struct timed_configuration {
    size_t configuration;
    double time_ns;
} timed_configuration;

/* Zeroed is empty. */
typedef struct tune_search {
    const space *within;
    bool *is_open;    /* ours, and not yet handed out */
    size_t *shuffled; /* ours, in a seeded random order */
    size_t own_count;
    size_t open_count;
    size_t next_shuffled;
    LIST(timed_configuration) ranking; /* fastest first */
} tune_search;

/* Takes every `shard_count`th allowed configuration, from `shard` on. The caller frees *search. */
ww_status tune_search_create(const space *within, uint64_t seed, size_t shard, size_t shard_count,
                             tune_search *search);
void tune_search_free(tune_search *search);

/* Hands out up to `wanted` configurations, and returns how many. With `is_local` most are
 * neighbours of the fastest so far; the rest, and otherwise all, come in the random order. */
size_t tune_search_next(tune_search *search, bool is_local, size_t wanted, size_t *configurations);

/* Closes a configuration, or corrects its time. A failed one has the time NaN. */
ww_status tune_search_record(tune_search *search, size_t configuration, double time_ns);
