/* The zones around an array, in which writes out of bounds show. */
#pragma once

#include "trial/protocol.h"

enum { GUARD_BYTES = 256 << 10 };

typedef struct guarded_array {
    ww_device *device;
    const job_buffer *buffer;
    size_t number; /* among the job's buffers */
    char *contents;
    const bool *has_guard; /* before it, and after it */
} guarded_array;

ww_status guards_place(guarded_array array);

/* Adds the stray writes to `facts`. `scratch` has room for a zone. */
ww_status guards_inspect(guarded_array array, char *scratch, buffer_facts *facts);
