/* The host C++ compiler, which preprocesses every kernel and compiles those for the CPU. */
#ifndef SOURCE_HOST_COMPILER_H
#define SOURCE_HOST_COMPILER_H

#include "base/file.h"

typedef struct host_compiler {
    char path[PATH_MAX];
    bool is_clang;     /* else g++, or one that passes for it */
    int major_version; /* of g++ or of clang; 0 if it did not say */
} host_compiler;

/* $WARPWATCH_CXX, or else the first of g++, c++ and clang++ on PATH. */
ww_status host_compiler_find(host_compiler *compiler);

#endif
