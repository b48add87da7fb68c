/* What one request costs a GPU. Pure: addresses in, figures out. */
#pragma once

#include "check/counting/count_log.h"

/* Each leaves `usable_lanes` and `steady_bytes` at zero. */
access_figures request_cost_in_global(const warp_request *request);
access_figures request_cost_in_shared(const warp_request *request, cpu_access kind);

/* How many of the active lanes have this lane's address. */
unsigned request_lanes_at(const warp_request *request, unsigned lane);
