/* The host C++ compiler, which preprocesses every kernel and compiles those for the CPU. */
#pragma once

#include "base/file.h"

typedef struct host_compiler {
    char path[PATH_MAX];
    bool is_clang;     /* else g++, or one that passes for it */
    int major_version; /* of g++ or of clang; 0 if it did not say */
} host_compiler;

/* $WARPWATCH_CXX, or else the first that is new enough of g++, c++, clang++ and names such as
 * g++-13 on PATH. If none is, the first of them, which may still preprocess. */
ww_status host_compiler_find(host_compiler *compiler);

/* The one of that name or path. False if there is none. */
bool host_compiler_named(const char *name, host_compiler *compiler);

/* Fails, saying what to install, if it is too old to build kernels for the CPU. */
ww_status host_compiler_check_version(const host_compiler *compiler);

/* Adds options of our own, which single spaces separate. */
void host_compiler_add(string_list *arguments, const char *options);
