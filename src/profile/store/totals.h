/* The totals that every report reads: temporary tables of the store. */
#pragma once

#include "profile/store/store.h"

/* *has_ranges says whether the tables for NVTX ranges were made too. With `by_name`, each range has
 * a total for each kernel, copy and call in it. */
ww_status totals_make(store *profile, bool by_name, bool *has_ranges);
