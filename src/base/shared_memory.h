/* Host memory that is a file, so that another process can map it. */
#pragma once

#include "base/file.h"

/* Zeroed is empty. */
typedef struct shared_memory {
    char *data;
    size_t size_bytes;
    int descriptor;
} shared_memory;

/* Zero-filled. Pages cost nothing until they are touched. */
ww_status shared_memory_create(size_t size_bytes, shared_memory *memory);

/* At least as large as the original, with zeros after its contents. */
ww_status shared_memory_copy(const shared_memory *original, size_t size_bytes, shared_memory *copy);

/* Takes ownership of `descriptor`, also on failure. */
ww_status shared_memory_map(int descriptor, size_t size_bytes, shared_memory *memory);
void shared_memory_free(shared_memory *memory);

/* What the host can still give without swapping, within this process's control group. */
size_t host_memory_available_bytes(void);
