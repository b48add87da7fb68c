/* Turning `<<< >>>` into calls. */
#pragma once

#include "program/build/outline.h"

/* `k<<<g, b>>>(x)` becomes `(ww::configure(FILE, LINE, g, b), k(x))`. Refuses a launch in device
 * code, and host code's plain call of a kernel or a __device__ function. */
ww_status rewrite_launches(outline *file);
