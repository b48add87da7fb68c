/* The findings of a profile. */
#pragma once

#include "base/findings.h"
#include "profile/analyse/phases.h"

/* Adds them to a list that has none, ranked by the time at stake. */
ww_status profile_rules_apply(store *profile, const profile_phases *times, finding_list *findings);
