/* Whether the value of an unset local variable matters. Right kernels read such values too, as when
 * every lane passes one to a shuffle that takes only lane 0's. */
#pragma once

#include "check/checked_job.h"

/* In the checker's process, for the launch in hand: runs the log's replay. */
void replay_run(checked_job *running, int64_t deadline_ns);

/* What a replay has shown about the read: one of the DEFECT_UNSET_LOCAL kinds. */
defect_kind replay_judge(const replay *replayed);
