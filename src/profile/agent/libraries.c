/* Telling libraries' files from a user's own. */
#include "profile/agent/libraries.h"

#include "base/text.h"

#include <fnmatch.h>
#include <string.h>

#define PACKAGES "-packages/"

/* By a package's folder. */
static const struct {
    const char *start;
    const char *library;
} packages[] = {{"cupy", "cupy"},      {"torch/", "torch"},        {"numba", "numba"},
                {"triton/", "triton"}, {"pycuda/", "pycuda"},      {"taichi/", "taichi"},
                {"jax", "jax"},        {"warpwatch/", "warpwatch"}};

bool path_is_in_packages(const char *path)
{
    return strstr(path, "/site" PACKAGES) || strstr(path, "/dist" PACKAGES);
}

static bool has_name(const char *path, const char *pattern)
{
    return fnmatch(pattern, basename(path), FNM_EXTMATCH) == 0;
}

const char *library_of_path(const char *path)
{
    if (!path_is_in_packages(path))
        return NULL;
    const char *package = strstr(path, PACKAGES) + strlen(PACKAGES);
    for (size_t i = 0; i < COUNT_OF(packages); i++)
        if (string_starts(package, packages[i].start))
            return packages[i].library;
    return NULL;
}

bool module_is_cuda(const char *path)
{
    return has_name(path, "@(agent|lib@(cuda|cudart|cupti|warpwatch_cudart)).so*");
}

bool module_is_users(const char *path)
{
    static const char *const system_folders[] = {"/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/"};
    for (size_t i = 0; i < COUNT_OF(system_folders); i++)
        if (string_starts(path, system_folders[i]))
            return false;
    return !path_is_in_packages(path) && !module_is_cuda(path) && !strstr(path, "/lib/python") &&
           !strstr(path, "/torchinductor_") &&
           !has_name(path, "lib@(cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|nccl|npp|nv|"
                           "python|torch|c10|"
                           "warpwatch|mpi|gomp|omp|stdc++|ffi)*.so*") &&
           !has_name(path, "@(python*([0-9.t])|__triton_launcher.*|cuda_utils.*)");
}
