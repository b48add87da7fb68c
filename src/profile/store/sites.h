/* Turning the agents' descriptions of call sites into rows of `sites`. */
#pragma once

#include "profile/store/store.h"

/* `descriptions` has the id of each, by its text. The kernels must be in the store. Source files
 * that are newer than `started_ns` may not be what ran, and are not quoted. */
ww_status sites_resolve(store *profile, json_t *descriptions, int64_t run, int64_t started_ns);
