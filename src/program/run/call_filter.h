/* The system calls that a sandboxed program makes unwatched. Every other stops for its tracer. */
#pragma once

#include <stdbool.h>

/* Binds this process and all that it starts, for good. It is safe after fork(). With no tracer, a
 * call that would stop fails. Returns false with errno set. */
bool call_filter_install(void);
