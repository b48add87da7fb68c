/* What `warpwatch profile` makes of a store. */
#pragma once

#include "base/findings.h"
#include "profile/store/store.h"

/* Makes the store's totals, and from them the result's tables, findings and notes. */
ww_status summary_make(store *profile, json_t *result, finding_list *findings);
