/* Building a whole program for the CPU, through the disk cache. */
#pragma once

#include "base/cache.h"

/* Everything is borrowed. Lists end with NULL, or are NULL. */
typedef struct program_sources {
    const char *const *files; /* .cu, .cpp, .c, objects and archives */
    const char *const *defines;
    const char *const *include_folders;
    bool is_checked;
    bool counts_work; /* see module_work.h */
    byte_span
        first_contents; /* CUDA source that stands for the first file, unless its data is NULL */
    text *notes;        /* gains a line for each repair of a source; or NULL */
} program_sources;

/* Writes the executable. On WW_ERROR_COMPILE or WW_ERROR_UNSUPPORTED the message has the user's
 * file and line. Device code may call across the files. */
ww_status program_build(const program_sources *sources, const char *executable_path);

/* A key that changes with the host code, but not with an edit inside the body of a kernel or of a
 * __device__ function, even one that moves lines. It only preprocesses. */
ww_status program_host_key(const program_sources *sources, cache_key *key);
