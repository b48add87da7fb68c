/* NVRTC, loaded at run time. */
#include "nvidia/nvrtc_library.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_ARCHITECTURES = 256, OLDEST_OF_CUDA_13 = 75 };

static nvrtc_library libraries[CUDA_MAJOR_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const nvrtc_library *load_major(int major)
{
    static const library_symbol symbols[] = {
#define DESCRIBE_SYMBOL(name) {#name, offsetof(nvrtc_library, name), false},
        NVRTC_FUNCTIONS(DESCRIBE_SYMBOL)
#undef DESCRIBE_SYMBOL
    };
    nvrtc_library *nvrtc = &libraries[major - OLDEST_CUDA_MAJOR];
    pthread_mutex_lock(&lock);
    if (nvrtc->version == 0) {
        void *library = library_open("nvrtc", major, "nvrtc-builtins");
        int minor = 0;
        if (library &&
            library_bind(library, symbols, COUNT_OF(symbols), nvrtc, nvrtc->path) == WW_OK &&
            nvrtc->nvrtcVersion(&major, &minor) == NVRTC_SUCCESS)
            nvrtc->version = major * 1000 + minor * 10;
    }
    bool is_loaded = nvrtc->version != 0;
    pthread_mutex_unlock(&lock);
    return is_loaded ? nvrtc : NULL;
}

static bool supports(const nvrtc_library *nvrtc, int architecture)
{
    int count = 0;
    int architectures[MOST_ARCHITECTURES];
    if (nvrtc->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MOST_ARCHITECTURES ||
        nvrtc->nvrtcGetSupportedArchs(architectures) != NVRTC_SUCCESS)
        return false;
    for (int i = 0; i < count; i++)
        if (architectures[i] == architecture)
            return true;
    return architecture == 0;
}

ww_status nvrtc_load(int driver_version, int architecture, const nvrtc_library **nvrtc)
{
    const nvrtc_library *unsuited = NULL;
    int newest = library_newest_major(driver_version);
    for (int major = newest; major >= OLDEST_CUDA_MAJOR; major--) {
        const nvrtc_library *candidate = load_major(major);
        if (candidate && supports(candidate, architecture)) {
            *nvrtc = candidate;
            return WW_OK;
        }
        if (candidate)
            unsuited = candidate;
    }
    if (unsuited)
        return FAIL(
            WW_ERROR_DEVICE, "%s cannot compile for sm_%d\n  set CUDA_HOME to a toolkit that can%s",
            unsuited->path, architecture,
            architecture < OLDEST_OF_CUDA_13 ? ": CUDA 12 is the last for sm_50 to sm_72" : "");
    text places = {0};
    library_describe_places("nvrtc", &places);
    set_error(
        "libnvrtc.so.%d, which compiles kernels for the GPU, was not found. Install the CUDA "
        "toolkit or the Python package's `cuda%s` extra, or set CUDA_HOME. It was sought in:%s",
        newest, newest == NEWEST_CUDA_MAJOR ? "" : "12", text_string(&places));
    text_free(&places);
    return WW_ERROR_DEVICE;
}

void nvrtc_report(int driver_version, int architecture, library_report *report)
{
    *report = (library_report){0};
    const nvrtc_library *nvrtc;
    if (nvrtc_load(driver_version, architecture, &nvrtc) != WW_OK) {
        FORMAT(report->problem, "%s", ww_last_error());
        return;
    }
    FORMAT(report->path, "%s", nvrtc->path);
    FORMAT(report->version, "%d.%d", nvrtc->version / 1000, nvrtc->version % 1000 / 10);
}

void nvrtc_add_include_options(const nvrtc_library *nvrtc, string_list *options)
{
    /* From the library's folder, in a toolkit, a CUDA 12 wheel and a distribution's packages; each
     * with a header that shows the folder to be CUDA's. */
    static const char *const layouts[][2] = {
        {"../include", "cuda_fp16.h"},
        {"../include/cccl", "cub"},
        {"../../cuda_runtime/include", "cuda_fp16.h"},
        {"../../cuda_nvcc/include", "crt"},
        {"../../cuda_cccl/include", "cub"},
        {"../../curand/include", "curand_kernel.h"},
        {"../../include", "cuda_fp16.h"},
    };
    char resolved[PATH_MAX];
    char library_folder[PATH_MAX];
    file_folder(realpath(nvrtc->path, resolved) ? resolved : nvrtc->path, library_folder);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        char folder[PATH_MAX];
        if (FORMAT(folder, "%s/%s", library_folder, layouts[i][0]) &&
            file_exists(folder, layouts[i][1]))
            string_list_add(options, "-I%s", folder);
    }
}
