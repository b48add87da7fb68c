/* A job's buffers: adding one, reading its contents, and giving it a length. */
#pragma once

#include "job/bind/binding_types.h"

/* Adds a buffer with default contents. */
ww_status binding_push_buffer(launch_scope *scope, const parameter *owner, const char *name);
/* Adds an array or a variable, and its fields, with the contents that the arguments give. */
ww_status binding_add_buffer(launch_scope *scope, const parameter *owner, const char *name,
                             bool is_variable);

/* Lengths wait for the count, which the added buffers may decide. */
ww_status binding_size_buffers(binding *bound, size_t first);

/* Whether an array, or one of its fields, has a length of its own. */
bool binding_has_length(const binding *bound, size_t whole);
/* NULL if nothing was learned of it. */
const learned_length *binding_learned_length(const binding *bound, size_t whole);
