/* What is wrong with a launch's arguments, before any is evaluated. */
#pragma once

#include "job/bind/binding_types.h"

/* Whether NAME=... means something to the launch: a parameter, a variable, a field of either, or
 * an array that one of its arguments names. */
bool spec_takes_name(const launch_spec *spec, const char *name);

ww_status specs_check_names(const launch_spec *specs, size_t launch_count, size_t index);
ww_status scope_check_types(const launch_scope *scope);
ww_status scope_check_scalars_are_given(const launch_scope *scope);
