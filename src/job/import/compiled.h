/* Kernels from PTX and cubin files, whose parameters have only sizes until the user types them. */
#pragma once

#include "runtime/runtime.h"

/* Whether the file's name says that it is one. */
bool path_is_compiled(const char *path);

/* Reads the kernel's parameters from the file itself, so it needs no device. The caller frees
 * *image. */
ww_status compiled_read(const source_input *input, kernel_image **image);

/* For a whole cubin and a signature that has its symbol. Variables are read as bytes. */
ww_status compiled_read_variables(byte_span cubin, kernel_signature *signature);
