/* Binding a request to kernels' signatures, which gives a job. */
#pragma once

#include "job/bind/scope.h"

/* What the specs point to must outlive *bound, which the caller frees. */
ww_status binding_create(const launch_spec *specs, size_t launch_count, const char *source_path,
                         binding **bound);
void binding_free(binding *bound);

/* Refuses a launch whose shape is neither given nor one that can be guessed. */
ww_status scope_check_shape(const launch_scope *scope);

/* Makes a snapshot of the buffers' first contents. The caller frees it. */
ww_status binding_make_inputs(const binding *bound, shared_memory *inputs);

/* Whether one snapshot can serve both. */
bool binding_has_same_inputs(const binding *first, const binding *second);
bool binding_has_random_inputs(const binding *bound);
