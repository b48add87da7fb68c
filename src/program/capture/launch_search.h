/* Getting one launch, from the cache or from a run of main(). */
#pragma once

#include "program/capture/launch_cache.h"

typedef enum cache_use { CACHE_UNUSED, CACHE_USED } cache_use;

/* One attempt at a launch. */
typedef struct launch_search {
    launch_wish wish;
    bool has_keys;
    launch_keys keys;
    launch_record record;
    bool has_run;
    capture *found;
} launch_search;

/* NULL for want of memory. */
launch_search *launch_search_create(launch_wish wish);
void launch_search_free(launch_search *search);

/* Sets `found`. A failure's message is as launch_record_make()'s. */
ww_status launch_search_run(command_context *context, launch_search *search, cache_use use);
