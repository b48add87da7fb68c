/* The host C++ compiler, which preprocesses every kernel and compiles those for the CPU. */
#include "source/host_compiler.h"

#include "base/cache.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

/* A name says little, as `c++` may be either family and any may be a wrapper. So the compiler is
 * asked, once. */
static void identify(host_compiler *compiler)
{
    static const char question[] = "#ifdef __clang__\nclang __clang_major__\n"
                                   "#else\ngcc __GNUC__\n#endif\n";
    string_list arguments = {0};
    string_list_extend(&arguments,
                       (const char *[]){compiler->path, "-E", "-P", "-xc++", "-", NULL});
    cache_key key = {0};
    cache_key_add_list(&key, &arguments);
    cache_key_add_file_identity(&key, compiler->path);
    process_result result = {0};
    text *const parts[] = {&result.output};
    if (!cache_read(&key, parts, COUNT_OF(parts)) &&
        process_run(&arguments, string_span(question), &result) == WW_OK && result.succeeded)
        cache_write(&key, parts, COUNT_OF(parts));
    const char *answer = text_string(&result.output);
    compiler->is_clang = strstr(answer, "clang") != NULL;
    compiler->major_version = (int)strtol(answer + strcspn(answer, "0123456789"), NULL, 10);
    process_result_free(&result);
    string_list_free(&arguments);
}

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
    identify(compiler);
    return WW_OK;
}
