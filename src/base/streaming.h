/* Copying bytes past the host's caches. */
#pragma once

#include <stddef.h>

/* A memcpy() that does not first read the target's lines, nor leave them dirty in a core's cache,
 * where a device is slow to fetch them. memcpy() itself does so only for many megabytes at once. */
void *streaming_copy(void *target, const void *source, size_t size_bytes);
