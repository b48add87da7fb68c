/* Choosing among the machine's copies of NVRTC, and loading one. */
#include "nvidia/nvrtc_library.h"

#include "base/list.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ARCHITECTURES = 256, OLDEST_OF_CUDA_13 = 75 };

/* One entry from each of the packages that NVIDIA splits its headers into. Frameworks install only
 * the first, without which there are no half types; wmma needs the second, and CUB and cooperative
 * groups the third. */
static const char *const header_packages[] = {"cuda_fp16.h", "crt", "cub"};

typedef struct choice {
    int newest_major;
    int architecture;
    void *handle; /* NULL until a copy suits */
    size_t header_package_count;
    nvrtc_library nvrtc;
    struct choice *next;
} choice;

static choice *choices;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void list_header_folders(const char *library_path, string_list *folders)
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
    file_folder(realpath(library_path, resolved) ? resolved : library_path, library_folder);
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        char folder[PATH_MAX];
        if (FORMAT(folder, "%s/%s", library_folder, layouts[i][0]) &&
            file_exists(folder, layouts[i][1]))
            string_list_add(folders, "%s", folder);
    }
}

static size_t count_header_packages(const char *library_path)
{
    string_list folders = {0};
    list_header_folders(library_path, &folders);
    size_t count = 0;
    for (size_t package = 0; package < COUNT_OF(header_packages); package++) {
        bool is_found = false;
        for (size_t i = 0; i < folders.count; i++)
            is_found |= file_exists(folders.items[i], header_packages[package]);
        count += is_found;
    }
    string_list_free(&folders);
    return count;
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

/* On failure the message says what is wrong with this copy. */
static ww_status bind_for(void *handle, int architecture, nvrtc_library *nvrtc)
{
    static const library_symbol symbols[] = {
#define DESCRIBE_SYMBOL(name) {#name, offsetof(nvrtc_library, name), false},
        NVRTC_FUNCTIONS(DESCRIBE_SYMBOL)
#undef DESCRIBE_SYMBOL
    };
    WW_TRY(library_bind(handle, symbols, COUNT_OF(symbols), nvrtc, nvrtc->path));
    int major = 0;
    int minor = 0;
    if (nvrtc->nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return FAIL(WW_ERROR_DEVICE, "%s does not tell its version", nvrtc->path);
    nvrtc->version = major * 1000 + minor * 10;
    if (!supports(nvrtc, architecture))
        return FAIL(WW_ERROR_DEVICE, "%s cannot compile for sm_%d", nvrtc->path, architecture);
    return WW_OK;
}

static bool is_improved_by(const choice *best, const char *library_path)
{
    return !best->handle || count_header_packages(library_path) > best->header_package_count;
}

static bool has_all_headers(const choice *best)
{
    return best->header_package_count == COUNT_OF(header_packages);
}

/* `rejections` gets a line if the copy cannot serve. */
static void consider(const char *path, choice *best, text *rejections)
{
    /* Loading takes some milliseconds, but only that tells where a bare name leads. */
    if (strchr(path, '/') && !is_improved_by(best, path))
        return;
    void *handle = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        return;
    nvrtc_library nvrtc = {0};
    bool suits = bind_for(handle, best->architecture, &nvrtc) == WW_OK;
    if (!suits && !strstr(text_string(rejections), ww_last_error()))
        text_join(rejections, "\n", ww_last_error());
    if (!suits || !is_improved_by(best, nvrtc.path)) {
        dlclose(handle);
        return;
    }
    if (best->handle)
        dlclose(best->handle);
    best->handle = handle;
    best->nvrtc = nvrtc;
    best->header_package_count = count_header_packages(nvrtc.path);
}

static ww_status fail_without_copy(const choice *wanted, const text *rejections)
{
    int newest = wanted->newest_major;
    bool is_old = wanted->architecture > 0 && wanted->architecture < OLDEST_OF_CUDA_13;
    if (rejections->size > 0)
        return FAIL(WW_ERROR_DEVICE, "%s\n  set CUDA_HOME to a toolkit that can%s",
                    text_string(rejections),
                    is_old ? ": CUDA 12 is the last for sm_50 to sm_72" : "");
    text places = {0};
    library_describe_places("nvrtc", &places);
    set_error(
        "libnvrtc.so.%d, which compiles kernels for the GPU, was not found. Install the CUDA "
        "toolkit or the Python package's `cuda%s` extra, or set CUDA_HOME. It was sought in:%s",
        newest, newest == NEWEST_CUDA_MAJOR ? "" : "12", text_string(&places));
    text_free(&places);
    return WW_ERROR_DEVICE;
}

static ww_status choose(choice *best)
{
    text rejections = {0};
    for (int major = best->newest_major; major >= OLDEST_CUDA_MAJOR && !has_all_headers(best);
         major--) {
        string_list paths = {0};
        library_list("nvrtc", major, &paths);
        for (size_t i = 0; i < paths.count && !has_all_headers(best); i++)
            consider(paths.items[i], best, &rejections);
        string_list_free(&paths);
    }
    ww_status status = best->handle ? WW_OK : fail_without_copy(best, &rejections);
    text_free(&rejections);
    WW_TRY(status);
    best->nvrtc.lacks_headers = !has_all_headers(best);
    /* NVRTC asks the loader for this by name, which fails outside the loader's path. */
    char builtins[64];
    FORMAT(builtins, "libnvrtc-builtins.so.%d.%d", best->nvrtc.version / 1000,
           best->nvrtc.version % 1000 / 10);
    library_open_beside(best->nvrtc.path, builtins);
    return WW_OK;
}

/* The caller holds the lock. */
static ww_status find_or_choose(int newest_major, int architecture, const nvrtc_library **nvrtc)
{
    for (const choice *known = choices; known; known = known->next) {
        if (known->newest_major == newest_major && known->architecture == architecture) {
            *nvrtc = &known->nvrtc;
            return WW_OK;
        }
    }
    choice made = {.newest_major = newest_major, .architecture = architecture, .next = choices};
    WW_TRY(choose(&made));
    choice *kept = malloc(sizeof *kept);
    if (!kept)
        return FAIL_MEMORY();
    *kept = made;
    choices = kept;
    *nvrtc = &kept->nvrtc;
    return WW_OK;
}

ww_status nvrtc_load(int driver_version, int architecture, const nvrtc_library **nvrtc)
{
    pthread_mutex_lock(&lock);
    ww_status status = find_or_choose(library_newest_major(driver_version), architecture, nvrtc);
    pthread_mutex_unlock(&lock);
    return status;
}

void nvrtc_add_include_options(const nvrtc_library *nvrtc, string_list *options)
{
    string_list folders = {0};
    list_header_folders(nvrtc->path, &folders);
    for (size_t i = 0; i < folders.count; i++)
        string_list_add(options, "-I%s", folders.items[i]);
    options->failed |= folders.failed;
    string_list_free(&folders);
}
