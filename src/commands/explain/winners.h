/* The figures that `explain` claims. */
#pragma once

#include "commands/costs.h"
#include "commands/explain/diagnosis.h"
#include "commands/explain/fix_trials.h"

/* Times the search's winners again, takes from them the fixes that do not pay, and adds them to the
 * result. Each finding that a fix answers is told so, and those that are no advice are dropped.
 * *given_ns is the time of the job as given. */
ww_status winners_confirm(fix_trials *trials, const launch_costs *costs, const diagnosis *known,
                          double *given_ns);
