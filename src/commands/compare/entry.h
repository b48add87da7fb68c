/* One entry of `compare`. */
#pragma once

#include "load/variant.h"

/* Zeroed is empty. It must not be moved once read. */
typedef struct compare_entry {
    const char *name;    /* as typed */
    command_request own; /* the options inside it, with its kernel and its file */
    loaded_job read;     /* compiled, to tell its signature, but not bound */
    variant bound;
    size_t partners[MOST_BUFFERS]; /* its buffer for each of the first entry's, or SIZE_MAX */
} compare_entry;
