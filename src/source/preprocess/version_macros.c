/* CUDART_VERSION and the other macros by which code asks for CUDA's version. */
#include "source/preprocess/version_macros.h"

#include "nvidia/nvidia.h"

#include <string.h>

enum { VERSION_WITHOUT_NVRTC = NEWEST_CUDA_MAJOR * 1000 };

/* Every one of the macros has this in its name. */
#define COMMON_PART "_VER"

/* Without folders to search, a name in angle brackets is never a header of the user's. */
static bool has_quoted_include(byte_span contents)
{
    const char *end = (const char *)contents.data + contents.size;
    for (const char *rest = contents.data;
         (rest = memmem(rest, (size_t)(end - rest), "include", strlen("include")));) {
        rest += strlen("include");
        while (rest < end && (*rest == ' ' || *rest == '\t'))
            rest++;
        if (rest < end && *rest != '<')
            return true;
    }
    return false;
}

/* Loading NVRTC takes some milliseconds, which most sources for the CPU are spared. */
static bool may_ask_for_version(const source_input *input)
{
    for (const char *const *define = input->defines; define && *define; define++)
        if (strstr(*define, COMMON_PART))
            return true;
    if (input->contents.size == 0)
        return false;
    return (input->include_folders && input->include_folders[0]) ||
           memmem(input->contents.data, input->contents.size, COMMON_PART, strlen(COMMON_PART)) ||
           has_quoted_include(input->contents);
}

void version_macros_add_options(const source_input *input, int architecture, string_list *options)
{
    int version = input->cuda_version;
    if (version == 0 && may_ask_for_version(input))
        version = nvrtc_version(architecture);
    if (version == 0)
        version = VERSION_WITHOUT_NVRTC;
    int major = version / 1000;
    int minor = version % 1000 / 10;
    string_list_add(options, "-DCUDART_VERSION=%d", version);
    string_list_add(options, "-DCUDA_VERSION=%d", version);
    string_list_add(options, "-D__CUDACC_VER_MAJOR__=%d", major);
    string_list_add(options, "-D__CUDACC_VER_MINOR__=%d", minor);
    string_list_add(options, "-D__CUDA_API_VER_MAJOR__=%d", major);
    string_list_add(options, "-D__CUDA_API_VER_MINOR__=%d", minor);
}
