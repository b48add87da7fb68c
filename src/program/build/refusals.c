/* Naming what the CPU cannot run, from a compiler's log or a header's path. */
#include "program/build/refusals.h"

#include "backend/cpu/compile/compile.h"
#include "source/spaces.h"

#include <regex.h>

static bool is_nvidia_header(const char *name)
{
    return header_is_toolkit(name) ||
           string_is_any(name, "nvrtc.h nvml.h npp* nvjpeg.h cupti* cutensor* cudla* cuda_egl* "
                               "cuda_vdpau* nvfunctional nvJitLink.h cufile.h");
}

static ww_status refuse_header(const char *place, const char *name)
{
    return FAIL(WW_ERROR_UNSUPPORTED, "%s: the CPU cannot run what is in CUDA's header <%s>", place,
                name);
}

/* How a header of CUB, libcu++ or thrust::async is named in an #include, or NULL for any other. */
static const char *name_beside_thrust(const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[PATH_MAX];
        if (string_is_any(slash + 1, "cub/* cuda/* thrust/async/*") &&
            FORMAT(folder, "%.*s", (int)(slash - path), path) && file_exists(folder, "thrust"))
            return slash + 1;
    }
    return NULL;
}

/* Debian has NVIDIA's headers among the system's. */
ww_status refuse_foreign_header(const char *path, const char *file, int line)
{
    char folder[PATH_MAX];
    char place[PATH_MAX];
    file_folder(path, folder);
    FORMAT(place, "%s:%d", file, line);
    const char *library = name_beside_thrust(path);
    if (library)
        return refuse_header(place, library);
    if (is_nvidia_header(basename(path)) && file_exists(folder, "cuda_runtime_api.h"))
        return refuse_header(place, basename(path));
    return WW_OK;
}

/* Copies the place and the last group of the first error that matches. */
static bool find_error(byte_span line, const char *message, char place[PATH_MAX],
                       char word[NAME_BYTES])
{
    enum { PLACE = 1, WORD = 5, GROUPS };
    char pattern[512];
    char copy[2 * PATH_MAX];
    FORMAT(pattern, "^(([^:]+):[0-9]+)(:[0-9]+)?: (fatal error|error): %s", message);
    FORMAT(copy, "%.*s", (int)line.size, (const char *)line.data);
    regex_t compiled;
    if (!strstr(copy, "error: ") || regcomp(&compiled, pattern, REG_EXTENDED) != 0)
        return false;
    regmatch_t groups[GROUPS];
    bool is_found = regexec(&compiled, copy, GROUPS, groups, 0) == 0;
    regfree(&compiled);
    if (!is_found)
        return false;
    string_format(place, PATH_MAX, "%.*s", groups[PLACE].rm_eo, copy);
    string_format(word, NAME_BYTES, "%.*s", groups[WORD].rm_eo - groups[WORD].rm_so,
                  copy + groups[WORD].rm_so);
    return true;
}

#define QUOTED "[^A-Za-z_]+([A-Za-z0-9_]+)"

/* In the words of g++, and then of clang. */
static const char *const missing_headers[] = {"([^ :]+): No such file", "'([^']+)' file not found"};
static const char *const unknown_names[] = {
    QUOTED "[^ ]+ was not declared", QUOTED "[^ ]+ does not name a type",
    QUOTED "[^ ]+ has not been declared", "use of undeclared identifier" QUOTED,
    "unknown type name" QUOTED};

static bool is_cuda_name(const char *name)
{
    bool is_driver = string_starts(name, "cu") && name[2] >= 'A' && name[2] <= 'Z';
    return is_driver || string_is_any(name, "cuda* cublas* curand* nvtx* CU* surf1D* surf2D* "
                                            "surf3D* texture nvcuda");
}

ww_status refuse_source(const char *path, const char *log)
{
    WW_TRY(cpu_check_room(log));
    int length = (int)strlen(log) - string_ends(log, "\n");
    char place[PATH_MAX];
    char word[NAME_BYTES];
    for (byte_span line = {0}; span_next_line(string_span(log), &line);) {
        for (size_t i = 0; i < COUNT_OF(missing_headers); i++)
            if (find_error(line, missing_headers[i], place, word) && is_nvidia_header(word))
                return refuse_header(place, word);
        for (size_t i = 0; i < COUNT_OF(unknown_names); i++)
            if (find_error(line, unknown_names[i], place, word) && is_cuda_name(word))
                return FAIL(WW_ERROR_UNSUPPORTED,
                            "%s: `%s` is not among the parts of CUDA that the CPU can run\n%.*s",
                            place, word, length, log);
    }
    return FAIL(WW_ERROR_COMPILE, "%s does not compile\n%.*s", path, length, log);
}
