/* Evaluating a launch's settings: its arguments, its shape, its count, and the names in them. */
#pragma once

#include "job/bind/binding_types.h"

/* A launch's setting is its own, or else the job's. */
scoped_setting scope_argument(const launch_scope *scope, const char *name);
/* A later launch takes the job's shape only where it is of a kind that its kernel asks for. */
const setting *scope_block(const launch_scope *scope);
const setting *scope_grid(const launch_scope *scope);
const setting *scope_shared(const launch_scope *scope);

/* Whether the launch's own -n gives the scalar its value, in place of the job's argument. */
bool scope_takes_own_count(const launch_scope *scope, const parameter *scalar);

/* For a name_scope whose context is a launch_scope. */
ww_status scope_look_up(void *context, const char *name, number *value);
ww_status scope_scalar(launch_scope *scope, const parameter *scalar, number *value);
ww_status scope_block_extents(launch_scope *scope, uint32_t extents[3]);
ww_status scope_grid_extents(launch_scope *scope, uint32_t extents[3]);

/* What -n is, or what stands for it. */
ww_status scope_find_count(launch_scope *scope, size_t *count);

/* Evaluate a setting. *value is left as it is if `given` is NULL. */
ww_status scope_count(const launch_scope *scope, const setting *given, uint64_t limit,
                      uint64_t *value);
ww_status binding_real(const binding *bound, const setting *given, double *value);

/* Adds the command's remedy to a refusal of the default grid. */
ww_status fail_for_want_of_grid(const launch_scope *scope);
