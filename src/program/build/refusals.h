/* Naming what the CPU cannot run, from a compiler's log or a header's path. */
#pragma once

#include "base/text.h"

/* Fails if the header, which is included at that place, is one of NVIDIA's. */
ww_status refuse_foreign_header(const char *path, const char *file, int line);

/* Fails with the compiler's log. If that is about a header or a name of CUDA's which we lack, the
 * message starts by saying so, and the status is WW_ERROR_UNSUPPORTED. */
ww_status refuse_source(const char *path, const char *log);
