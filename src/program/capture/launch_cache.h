/* Keeping a launch from main() for as long as main() would make it again. */
#pragma once

#include "program/capture/recorded_run.h"

static inline bool cache_keys_equal(cache_key first, cache_key second)
{
    return memcmp(&first, &second, sizeof first) == 0;
}

/* What a launch depends on, but for what only a run can show. */
typedef struct launch_keys {
    cache_key place;   /* the file and the options. A newer launch replaces an older one */
    cache_key program; /* the host code, the arguments and the environment that it asks for */
} launch_keys;

ww_status launch_keys_make(const launch_wish *wish, launch_keys *keys);

/* Of the device code that made the launch's inputs, or that it was chosen over. */
cache_key launch_device_key(const loaded_job *file, const launch_origin *origin);

/* Fills an empty record, or returns false. */
bool launch_cache_read(const launch_wish *wish, const launch_keys *keys, launch_record *record);
void launch_cache_write(const launch_wish *wish, const launch_keys *keys, launch_record *record);
