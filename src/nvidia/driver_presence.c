/* What can be learnt of NVIDIA's driver without starting it, and without its headers. */
#include "nvidia/driver_presence.h"

#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_LIBRARY "libcuda.so.1"

/* The loader's complaint starts with the file at fault, which is a path once it has found one. */
static bool is_missing(const char *complaint)
{
    return string_starts(complaint, DRIVER_LIBRARY ":") && string_ends(complaint, strerror(ENOENT));
}

ww_status driver_open_library(void **library)
{
    *library = dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (*library)
        return WW_OK;
    const char *complaint = dlerror();
    if (is_missing(complaint))
        return FAIL(WW_ERROR_DEVICE,
                    "no NVIDIA driver: " DRIVER_LIBRARY " is not on the loader's path");
    return FAIL(WW_ERROR_DEVICE, "cannot load the NVIDIA driver: %s", complaint);
}

int driver_installed_version(void)
{
    void *library = dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, "cuDriverGetVersion") : NULL;
    int (*get_version)(int *version);
    memcpy((void *)&get_version, (void *)&address, sizeof address);
    int version = 0;
    return address && get_version(&version) == 0 ? version : 0;
}

/* The driver reads the list up to its first entry that is no GPU's index or name, such as -1. */
static bool are_all_gpus_hidden(void)
{
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    if (!visible)
        return false;
    visible += strspn(visible, " ");
    return strspn(visible, "0123456789") == 0 && !string_starts(visible, "GPU-") &&
           !string_starts(visible, "MIG-");
}

bool driver_is_expected_to_work(void)
{
    if (are_all_gpus_hidden())
        return false;
    return dlopen(DRIVER_LIBRARY, RTLD_LAZY | RTLD_LOCAL) || !is_missing(dlerror());
}
