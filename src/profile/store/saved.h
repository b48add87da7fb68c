/* Filling a store: from a recording's spools, or from saved files. */
#ifndef PROFILE_STORE_SOURCES_H
#define PROFILE_STORE_SOURCES_H

#include "profile/record/recording.h"
#include "profile/store/store.h"

/* *has_timed_out says whether an agent ended its process. */
ww_status spools_load(store *profile, const recording *run, bool *has_timed_out);

/* Adds a profile that warpwatch or nvprof saved. */
ww_status saved_load(store *profile, const char *path);

/* Calls `fill` on a new store; again on one in memory, if the disk has no room for the first. The
 * caller closes *filled, also on failure. */
ww_status store_fill(ww_status (*fill)(store *profile, void *context), void *context,
                     store **filled);

#endif
