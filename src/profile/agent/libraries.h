/* Telling libraries' files from a user's own, by their paths. */
#pragma once

#include <stdbool.h>

bool path_is_in_packages(const char *path);

/* The name of the GPU library that a file belongs to, as profiles store it, or NULL. */
const char *library_of_path(const char *path);

/* Whether a loaded module is CUDA's own or the profiler's, and so passed by every call. */
bool module_is_cuda(const char *path);

bool module_is_users(const char *path);
