/* Telling libraries' files from a user's own. */
#include "profile/agent/libraries.h"

#include "base/text.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { REMEMBERED_FOLDERS = 64 };

/* By a package's folder. */
static const struct {
    const char *start;
    const char *library;
} packages[] = {{"cupy", "cupy"},      {"torch/", "torch"},        {"numba", "numba"},
                {"triton/", "triton"}, {"pycuda/", "pycuda"},      {"taichi/", "taichi"},
                {"jax", "jax"},        {"warpwatch/", "warpwatch"}};

bool path_is_in_packages(const char *path)
{
    return strstr(path, "/site-packages/") || strstr(path, "/dist-packages/");
}

static bool has_name(const char *path, const char *pattern)
{
    return fnmatch(pattern, basename(path), FNM_EXTMATCH) == 0;
}

static bool has_record(const char *folder, const char *library)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool is_found = false;
    for (const struct dirent *entry; !is_found && (entry = readdir(listing));)
        is_found =
            string_starts(entry->d_name, library) && string_ends(entry->d_name, ".dist-info");
    closedir(listing);
    return is_found;
}

/* `pip install --target` installs into a folder of any name, and leaves its record there. */
static bool is_installed_in(const char *folder, const char *library)
{
    static _Thread_local struct {
        uint64_t key;
        bool has_record;
    } remembered[REMEMBERED_FOLDERS];
    if (string_ends(folder, "/site-packages") || string_ends(folder, "/dist-packages"))
        return true;
    uint64_t key = XXH3_64bits_withSeed(folder, strlen(folder), (uintptr_t)library);
    size_t place = key % REMEMBERED_FOLDERS;
    if (remembered[place].key != key) {
        remembered[place].key = key;
        remembered[place].has_record = has_record(folder, library);
    }
    return remembered[place].has_record;
}

const char *library_of_path(const char *path)
{
    const char *last = strrchr(path, '/');
    for (const char *slash = strchr(path, '/'); slash != last; slash = strchr(slash + 1, '/'))
        for (size_t i = 0; i < COUNT_OF(packages); i++) {
            if (slash[1] != *packages[i].start || !string_starts(slash + 1, packages[i].start))
                continue;
            char folder[PATH_MAX];
            FORMAT(folder, "%.*s", (int)(slash - path), path);
            if (is_installed_in(folder, packages[i].library))
                return packages[i].library;
        }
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
    return !path_is_in_packages(path) && !library_of_path(path) && !module_is_cuda(path) &&
           !strstr(path, "/lib/python") && !strstr(path, "/torchinductor_") &&
           !has_name(path, "lib@(cublas|cudnn|cufft|curand|cusolver|cusparse|cutensor|nccl|npp|nv|"
                           "python|torch|c10|"
                           "warpwatch|mpi|gomp|omp|stdc++|ffi)*.so*") &&
           !has_name(path, "@(python*([0-9.t])|__triton_launcher.*|cuda_utils.*)");
}
