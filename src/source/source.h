/* What the front end is given. */
#pragma once

#include "base/file.h"

enum { SOURCE_LIMIT_BYTES = 16 << 20, EXPANSION_LIMIT_BYTES = 32 << 20 };

/* For reading a source where no particular GPU is meant. */
enum { NOMINAL_ARCHITECTURE = 90 };

/* The __CUDA_ARCH__ that the CPU shows when it is not checking a GPU. */
enum { CPU_ARCHITECTURE = 75 };

/* Everything is borrowed. */
typedef struct source_input {
    const char *path; /* for messages, and for finding its headers */
    byte_span contents;
    const char *name; /* of the kernel; NULL for the only one */
    const char *const *defines;
    const char *const *include_folders;
    int cuda_version; /* as in 13000; 0 for that of the NVRTC which this machine would choose */
    bool is_host_function; /* `name` is a host function, not a kernel */
    bool is_as_is;         /* skip the preprocessor, and keep the directives */
} source_input;
