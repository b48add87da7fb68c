/* The fields of an array or a variable of structs, each as a buffer. */
#pragma once

#include "job/bind/binding_types.h"

/* `whole` is the last buffer. */
ww_status binding_add_fields(launch_scope *scope, const parameter *owner, size_t whole);
