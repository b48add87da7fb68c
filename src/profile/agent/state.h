/* What every part of the agent knows of its process. */
#pragma once

#include "base/text.h"
#include "profile/record/spool_format.h"

#include <stdatomic.h>
#include <warpwatch/stream.h>

extern agent_settings agent;
extern atomic_bool agent_is_paused;

/* Whether this is a copy, made by fork(), of a process in which CUDA had started. */
extern bool agent_is_stale_copy;

static inline int64_t agent_time_ns(void)
{
    return ww_host_time_ns() - agent.origin_ns;
}
