/* NVRTC, loaded at run time. */
#pragma once

#include "nvidia/library.h"

#include <nvrtc.h>

#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion)                                                                                \
    X(nvrtcGetErrorString)                                                                         \
    X(nvrtcGetNumSupportedArchs)                                                                   \
    X(nvrtcGetSupportedArchs)                                                                      \
    X(nvrtcCreateProgram)                                                                          \
    X(nvrtcDestroyProgram)                                                                         \
    X(nvrtcAddNameExpression)                                                                      \
    X(nvrtcCompileProgram)                                                                         \
    X(nvrtcGetLoweredName)                                                                         \
    X(nvrtcGetProgramLogSize)                                                                      \
    X(nvrtcGetProgramLog)                                                                          \
    X(nvrtcGetPTXSize)                                                                             \
    X(nvrtcGetPTX)                                                                                 \
    X(nvrtcGetCUBINSize)                                                                           \
    X(nvrtcGetCUBIN)

typedef struct nvrtc_library {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a field's name takes none */
#define DECLARE_FIELD(name) __typeof__(name) *name;
    NVRTC_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
    int version; /* 13000 for 13.0 */
    char path[PATH_MAX];
    bool lacks_headers; /* some of the toolkit's are not beside it */
} nvrtc_library;

/* Of the copies that suit the driver and can compile for the architecture, the one with the most of
 * the toolkit's headers; among equals, the first of the newest major version. The driver's version
 * and the architecture may be 0, for any. The library stays loaded. */
ww_status nvrtc_load(int driver_version, int architecture, const nvrtc_library **nvrtc);

/* Adds a -I option for each folder of toolkit headers that belongs with this NVRTC. */
void nvrtc_add_include_options(const nvrtc_library *nvrtc, string_list *options);
