/* The host compiler's options that make a kernel call the hooks of hooks.cuh. */
#ifndef BACKEND_CPU_COMPILE_INSTRUMENTATION_H
#define BACKEND_CPU_COMPILE_INSTRUMENTATION_H

#include "base/text.h"
#include "source/preprocess/host_compiler.h"

void instrumentation_add_arguments(const host_compiler *compiler, bool is_checked,
                                   bool is_lock_step, string_list *arguments);

#endif
