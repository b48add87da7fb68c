/* Binding a launch's pointers and variables to the job's buffers. */
#pragma once

#include "job/bind/binding_types.h"

/* Finds each among the job's buffers, or adds one, which has no length yet. */
ww_status scope_add_buffers(launch_scope *scope);
