/* Turning a slice into a program for the host compiler. */
#pragma once

#include "backend/backend.h"

/* Rewrites the slice for a host compiler and appends the whole program. */
ww_status cpu_write_program(const compile_request *request, source_slice *slice,
                            const kernel_signature *signature, bool is_lock_step, text *code);
