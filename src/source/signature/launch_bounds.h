/* The largest block that a kernel's __launch_bounds__ allow. The compiler works it out, as it may
 * depend on template arguments, and leaves it in the image. */
#pragma once

#include "source/slice/source_slice.h"

/* Appends the code for that, which follows the signature's table. */
void launch_bounds_write(const source_slice *slice, text *code);

/* 0 if the kernel has no bounds. */
int launch_bounds_read(byte_span image);
