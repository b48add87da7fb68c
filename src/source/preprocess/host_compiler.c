/* The host C++ compiler, which preprocesses every kernel and compiles those for the CPU. */
#include "source/preprocess/host_compiler.h"

#include "base/cache.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>

enum { OLDEST_GCC = 8, OLDEST_CLANG = 13, NEWEST_SOUGHT = 30 };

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

static bool is_new_enough(const host_compiler *compiler)
{
    return compiler->major_version == 0 ||
           compiler->major_version >= (compiler->is_clang ? OLDEST_CLANG : OLDEST_GCC);
}

/* Keeps the first that is found, until there is one that is new enough, which it returns true for.
 */
static bool consider(const char *name, host_compiler *best)
{
    host_compiler found;
    if (!process_find_program(name, found.path))
        return false;
    identify(&found);
    if (!best->path[0] || is_new_enough(&found))
        *best = found;
    return is_new_enough(&found);
}

bool host_compiler_named(const char *name, host_compiler *compiler)
{
    compiler->path[0] = '\0';
    consider(name, compiler);
    return compiler->path[0] != '\0';
}

ww_status host_compiler_find(host_compiler *compiler)
{
    compiler->path[0] = '\0';
    const char *chosen = getenv("WARPWATCH_CXX");
    if (chosen && *chosen) {
        if (!host_compiler_named(chosen, compiler))
            return FAIL(WW_ERROR_DEVICE, "WARPWATCH_CXX is `%s`, which is not a program", chosen);
        return WW_OK;
    }
    if (consider("g++", compiler) || consider("c++", compiler) || consider("clang++", compiler))
        return WW_OK;
    for (int version = NEWEST_SOUGHT; version >= OLDEST_GCC; version--) {
        char names[2][16];
        FORMAT(names[0], "g++-%d", version);
        FORMAT(names[1], "clang++-%d", version);
        if (consider(names[0], compiler) || consider(names[1], compiler))
            return WW_OK;
    }
    if (!compiler->path[0])
        return FAIL(WW_ERROR_DEVICE, "no host C++ compiler: g++, c++ and clang++ are not on PATH\n"
                                     "  install g++, or set WARPWATCH_CXX");
    return WW_OK;
}

ww_status host_compiler_check_version(const host_compiler *compiler)
{
    if (is_new_enough(compiler))
        return WW_OK;
    return FAIL(WW_ERROR_DEVICE,
                "%s is %s %d, which is too old to build kernels for the CPU\n"
                "  install g++ %d or later, or clang++ %d or later, on PATH or as WARPWATCH_CXX",
                compiler->path, compiler->is_clang ? "clang" : "g++", compiler->major_version,
                OLDEST_GCC, OLDEST_CLANG);
}

void host_compiler_add(string_list *arguments, const char *options)
{
    for (size_t length; (length = strcspn(options, " ")) > 0; options += length + !!options[length])
        string_list_add(arguments, "%.*s", (int)length, options);
}
