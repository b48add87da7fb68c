/* The fields of an array or a variable of structs, each as a buffer. */
#ifndef JOB_BIND_STRUCT_BUFFERS_H
#define JOB_BIND_STRUCT_BUFFERS_H

#include "job/bind/binding_types.h"

/* `whole` is the last buffer. */
ww_status binding_add_fields(launch_scope *scope, const parameter *owner, size_t whole);

#endif
