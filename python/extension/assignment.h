/* Giving an Array a new value. */
#pragma once

#include "array.h"

/* Refuses a read-only target, and with `keeps_kind` a type that NumPy's `+=` would. */
int assignment_check(const array_object *target, ww_type type, bool keeps_kind);

/* Takes the only reference to a value of the target's length, also on failure. */
int assignment_make(array_object *target, graph_value *source);
