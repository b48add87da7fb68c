/* What `warpwatch profile` makes of a store. */
#ifndef PROFILE_ANALYSE_SUMMARY_H
#define PROFILE_ANALYSE_SUMMARY_H

#include "profile/analyse/phases.h"

/* Makes the store's totals, and from them the result. The caller frees *result, also on failure. */
ww_status summary_make(store *profile, json_t **result);

/* Adds the findings, ranked by the time at stake. */
ww_status profile_rules_apply(store *profile, const timeline *times, json_t *result);

/* Writes a Chrome trace; "-" is standard output. Needs the store's totals. */
ww_status trace_write(store *profile, const char *path);

/* Gives a row that has a kernel's `symbol` its `name` and `short_name`. */
void kernel_row_add_names(json_t *row);

#endif
