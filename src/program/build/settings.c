/* What a build is asked for, and the options that follow from it. */
#include "program/build/settings.h"

#include "backend/cpu/compile/compile.h"
#include "base/own_folder.h"
#include "base/process.h"
#include "program/build/thrust.h"

enum { OLDEST_STANDARD = 17 };

static ww_status find_toolkit(char toolkit[PATH_MAX])
{
    /* From the command, and from the library. */
    static const char *const places[] = {"../lib/warpwatch/cuda", "../../lib/warpwatch/cuda"};
    char folder[PATH_MAX] = "";
    own_folder(folder);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char path[PATH_MAX];
        if (FORMAT(path, "%s/%s", folder, places[i]) &&
            file_exists(path, "include/cuda_runtime.h") && realpath(path, toolkit))
            return WW_OK;
    }
    return FAIL(WW_ERROR_FILE,
                "the headers for whole programs are not in %s/%s\n  install warpwatch again",
                folder, places[0]);
}

ww_status settings_find_tools(build_settings *settings)
{
    if (!settings->compiler.path[0])
        WW_TRY(host_compiler_find(&settings->compiler));
    WW_TRY(host_compiler_check_version(&settings->compiler));
    return find_toolkit(settings->toolkit);
}

void settings_free(build_settings *settings)
{
    string_list_free(&settings->preprocessor_options);
    string_list_free(&settings->system_folders);
    string_list_free(&settings->host_options);
    string_list_free(&settings->dependency_options);
    string_list_free(&settings->link_options);
}

void settings_add_include_folder(build_settings *settings, const char *folder, bool is_system)
{
    if (file_exists(folder, "cuda_runtime_api.h") || file_exists(folder, "../cuda_runtime_api.h") ||
        file_exists(folder, "stdio.h"))
        return;
    string_list_add(&settings->preprocessor_options, "%s%s", is_system ? "-isystem" : "-I", folder);
    if (is_system)
        string_list_add(&settings->system_folders, "%s", folder);
}

void settings_add_library_folder(build_settings *settings, const char *folder)
{
    if (!file_exists(folder, "libcudart.so"))
        string_list_add(&settings->link_options, "-L%s", folder);
}

/* What we have of these is in our runtime library. A header of any other has been refused. */
void settings_add_library(build_settings *settings, const char *name)
{
    if (!string_is_any(name, "cuda cudart* cudadevrt culibos cublas* curand* cufft* cusparse* "
                             "cusolver* nvrtc* nvToolsExt nvidia-ml"))
        string_list_add(&settings->link_options, "-l%s", name);
}

/* The prelude needs C++17. nvcc takes narrowing, `register` and old exception lists. */
void settings_add_cuda_language(const build_settings *settings, string_list *arguments)
{
    string_list_add(arguments, "-std=gnu++%zu", larger(settings->standard, OLDEST_STANDARD));
    host_compiler_add(arguments, "-Ulinux -Uunix -frtti -Wno-narrowing -Wno-register "
                                 "-fdiagnostics-color=never -xc++");
    host_compiler_add(arguments, settings->compiler.is_clang
                                     ? "-Wno-dynamic-exception-spec -Qunused-arguments"
                                     : "-ftrack-macro-expansion=0");
}

void settings_add_preprocessing(const build_settings *settings, string_list *arguments)
{
    string_list_add(arguments, "-isystem%s/include", settings->toolkit);
    string_list_extend(arguments, string_list_view(&settings->preprocessor_options));
    thrust_add_folder(arguments);
}

void settings_add_host_options(const build_settings *settings, string_list *arguments)
{
    string_list_extend(arguments, string_list_view(&settings->host_options));
    if (!settings->is_checked)
        return;
    /* The checker finds the line of each call from its return address. */
    host_compiler_add(arguments, "-gdwarf-4 -fno-optimize-sibling-calls");
    if (!settings->compiler.is_clang)
        host_compiler_add(arguments, "-fno-crossjumping -fno-tree-tail-merge");
}

/* A header that saw the macro would call the real sanitizer. */
void settings_add_host_hooks(const build_settings *settings, string_list *arguments)
{
    host_compiler_add(
        arguments, "-fsanitize=thread -U__SANITIZE_THREAD__ -U_FORTIFY_SOURCE -fno-builtin-memcpy "
                   "-fno-builtin-memmove -fno-builtin-memset -fno-builtin-memcmp");
    cpu_add_volatile_hooks(&settings->compiler, arguments);
}

ww_status run_tool(const string_list *arguments, const char *subject, const char *verb,
                   text *warnings)
{
    process_result result;
    ww_status status = process_run(arguments, (byte_span){0}, &result);
    const char *log = text_string(&result.errors);
    if (status == WW_OK && !result.succeeded)
        status = cpu_check_room(log);
    if (status == WW_OK && !result.succeeded)
        status = FAIL(WW_ERROR_COMPILE, "%s does not %s\n%.*s", subject, verb,
                      (int)strlen(log) - string_ends(log, "\n"), log);
    if (status == WW_OK && warnings)
        text_add(warnings, log);
    process_result_free(&result);
    return status;
}
