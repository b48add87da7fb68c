/* Compiling a kernel with NVRTC. */
#pragma once

#include "backend/backend.h"

ww_status cuda_compile(const compile_request *request, kernel_image *image);
