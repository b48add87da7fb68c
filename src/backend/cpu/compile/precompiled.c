/* Precompiled headers, for the code that many builds start with. */
#include "backend/cpu/compile/precompiled.h"

#include "backend/cpu/compile/compile_key.h"

#include <string.h>

/* Given -include NAME, g++ reads NAME.gch, even if there is no NAME. */
#define SUFFIX ".gch"

enum {
    FIRST_GCC = 12,      /* earlier versions load a header only at the address where it was made */
    BUILDS_TO_REPAY = 4, /* a header takes megabytes, and up to two builds' time to make */
};

/* Those of the build, less its input and output. */
static void add_header_arguments(const string_list *build, string_list *arguments)
{
    for (size_t i = 0; i < build->count; i++) {
        if (string_equal(build->items[i], "-o"))
            i++;
        else if (!string_equal(build->items[i], "-"))
            string_list_add(arguments, "%s", build->items[i]);
    }
    host_compiler_add(arguments, "-c -xc++-header /proc/self/fd/0 -o " PROCESS_EXTRA_PATH);
}

/* Counts this build. The count then starts again, so a header that cannot be made is seldom tried.
 */
static bool is_due(const cache_key *key)
{
    text tally = {0};
    text *const parts[] = {&tally};
    cache_read(key, parts, COUNT_OF(parts));
    text_add(&tally, "|");
    bool is_reached = tally.size >= BUILDS_TO_REPAY;
    if (is_reached)
        text_clear(&tally);
    cache_write(key, parts, COUNT_OF(parts));
    text_free(&tally);
    return is_reached;
}

static void make_header(const cache_key *key, const string_list *arguments, const text *common)
{
    process_result result;
    if (process_run(arguments, text_span(common), &result) == WW_OK && result.succeeded &&
        result.errors.size == 0)
        cache_write_file(key, SUFFIX, text_span(&result.extra));
    process_result_free(&result);
}

static bool find_header(const host_compiler *compiler, const string_list *build, byte_span start,
                        char path[PATH_MAX])
{
    string_list arguments = {0};
    add_header_arguments(build, &arguments);
    text common = {0};
    text_add(&common, "#line 1 \"<stdin>\"\n");
    text_append(&common, start.data, start.size);
    bool is_found = false;
    if (!build->failed && !arguments.failed && !common.failed) {
        cache_key key = cpu_compile_key(compiler, &arguments, &common);
        is_found = cache_find_file(&key, SUFFIX, path);
        if (!is_found && is_due(&key)) {
            make_header(&key, &arguments, &common);
            is_found = cache_find_file(&key, SUFFIX, path);
        }
    }
    text_free(&common);
    string_list_free(&arguments);
    return is_found;
}

ww_status precompiled_run(const host_compiler *compiler, const string_list *arguments,
                          const text *code, size_t common_bytes, process_result *result)
{
    char path[PATH_MAX];
    if (common_bytes > 0 && !compiler->is_clang && compiler->major_version >= FIRST_GCC &&
        find_header(compiler, arguments, (byte_span){code->data, common_bytes}, path)) {
        string_list with_header = {0};
        string_list_add(&with_header, "%s", arguments->items[0]);
        string_list_add(&with_header, "-include%.*s", (int)(strlen(path) - strlen(SUFFIX)), path);
        string_list_extend(&with_header, string_list_view(arguments) + 1);
        byte_span rest = {code->data + common_bytes, code->size - common_bytes};
        ww_status status = process_run(&with_header, rest, result);
        string_list_free(&with_header);
        /* Messages come from the whole code, so that they do not depend on the cache. */
        if (status != WW_OK || (result->succeeded && result->errors.size == 0))
            return status;
        process_result_free(result);
    }
    return process_run(arguments, text_span(code), result);
}
