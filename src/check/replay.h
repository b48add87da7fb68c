/* Whether the value of an unset local variable matters. Right kernels read such values too, as when
 * every lane passes one to a shuffle that takes only lane 0's. So after the launch, the block that
 * read it runs again, with its own writes undone and with several values in the variable. */
#pragma once

#include "check/replay_requests.h"

/* Adds a verdict to the log for each request since the last call. Each replay has a process of its
 * own, in which `make_private`, unless it is NULL, first detaches any memory that others share. */
void replay_judge(checked_launch *launch, double budget_s, bool (*make_private)(void));
