/* The host C++ compiler, which preprocesses every kernel and compiles those for the CPU. */
#include "source/host_compiler.h"

#include "base/process.h"

#include <stdlib.h>
#include <string.h>

ww_status host_compiler_find(host_compiler *compiler)
{
    static const char *const usual[] = {"g++", "c++", "clang++"};
    const char *chosen = getenv("WARPWATCH_CXX");
    bool is_found = false;
    if (chosen && *chosen) {
        is_found = process_find_program(chosen, compiler->path);
        if (!is_found)
            return FAIL(WW_ERROR_DEVICE, "WARPWATCH_CXX is `%s`, which is not a program", chosen);
    }
    for (size_t i = 0; !is_found && i < COUNT_OF(usual); i++)
        is_found = process_find_program(usual[i], compiler->path);
    if (!is_found)
        return FAIL(WW_ERROR_DEVICE, "no host C++ compiler: g++, c++ and clang++ are not on PATH\n"
                                     "  install g++, or set WARPWATCH_CXX");
    char resolved[PATH_MAX];
    compiler->is_clang =
        realpath(compiler->path, resolved) && strstr(strrchr(resolved, '/'), "clang");
    return WW_OK;
}
