/* Compiling a kernel with the host compiler. */
#pragma once

#include "backend/backend.h"
#include "source/slice/source_slice.h"

ww_status cpu_compile(const compile_request *request, kernel_image *image);

/* Whether the lanes of a warp may pass values through `volatile` memory, as they can on a GPU. */
bool cpu_needs_lock_step(const source_slice *slice);

/* The options for compiling and linking device code, but for its standard and libraries. */
void cpu_add_options(const host_compiler *compiler, const compile_request *request,
                     bool is_lock_step, string_list *arguments);

/* The options that give volatile accesses hooks of their own. */
void cpu_add_volatile_hooks(const host_compiler *compiler, string_list *arguments);

/* Fails if the log tells of a full disk. */
ww_status cpu_check_room(const char *log);
