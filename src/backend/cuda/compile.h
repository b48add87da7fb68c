/* Compiling a kernel with NVRTC. */
#ifndef BACKEND_CUDA_COMPILE_H
#define BACKEND_CUDA_COMPILE_H

#include "backend/backend.h"

ww_status cuda_compile(const compile_request *request, kernel_image *image);

#endif
