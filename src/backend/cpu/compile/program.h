/* Turning a slice into a program for the host compiler. */
#pragma once

#include "backend/backend.h"

/* Rewrites the slice for a host compiler and appends the whole program. Its first *common_bytes
 * are the same for many kernels. */
ww_status cpu_write_program(const compile_request *request, source_slice *slice,
                            const kernel_signature *signature, bool is_lock_step, text *code,
                            size_t *common_bytes);

/* Two of its steps, which whole programs take too. The strings that the tokens then point to are
 * added to `kept`. */
void cpu_rewrite_keywords(source_slice *slice, bool uses_fibers);
void cpu_rewrite_for_checker(source_slice *slice, string_list *kept);
