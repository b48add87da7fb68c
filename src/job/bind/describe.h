/* A binding as part of a result. */
#pragma once

#include "base/findings.h"
#include "job/bind/binding_types.h"

/* Adds `launch`, `arguments` and `seed`, and for several launches `then`, `iterations` and
 * `swaps`, with every guess marked. */
void binding_describe(const binding *bound, json_t *result, finding_list *findings);

/* The `grid`, `block` and `shared_bytes` of a `launch`. */
json_t *describe_launch_shape(const launch_shape *shape);
