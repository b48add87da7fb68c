/* Compiling a kernel with the host compiler. */
#pragma once

#include "backend/backend.h"

ww_status cpu_compile(const compile_request *request, kernel_image *image);

/* The processor's model and features: what -march=native depends on. */
void cpu_identify(char *name, size_t name_size, text *features);
