/* Reading a recording's spools. */
#pragma once

#include "profile/record/recording.h"
#include "profile/store/store.h"

/* *has_timed_out says whether an agent ended its process. */
ww_status spools_load(store *profile, const recording *run, bool *has_timed_out);
