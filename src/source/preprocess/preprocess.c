/* Running the host's preprocessor over a source, without its system headers. One pass lists the
 * headers that it cannot find, and a second runs with an empty file for each. */
#include "source/preprocess/preprocess.h"

#include "base/process.h"
#include "nvidia/nvidia.h"
#include "source/comments.h"
#include "source/file_names.h"
#include "source/tokens.h"

#include <embedded.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <warpwatch/warpwatch.h>

/* Deep enough that an include of "../../x.h" stays inside the scratch folder. */
#define DEEP_FOLDER "/a/a/a/a/a/a/a/a"
enum { MOST_PARENT_STEPS = 8 };

bool header_is_standard(const char *name)
{
    return !strpbrk(name, "./") ||
           string_is_any(
               name, "assert.h complex.h ctype.h errno.h fcntl.h fenv.h float.h getopt.h "
                     "inttypes.h limits.h malloc.h math.h memory.h omp.h pthread.h "
                     "signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h stdio.h "
                     "stdlib.h stdnoreturn.h string.h strings.h time.h unistd.h sys/* bits/*");
}

/* People call their own headers cuda_utils.h and device_config.h, so a prefix does not tell. */
bool header_is_toolkit(const char *name)
{
    return string_is_any(
        name, "cuda.h cuda/* cuda_runtime* cuda_fp* cuda_bf16* cuda_pipeline* cuda_awbarrier* "
              "cuda_device_runtime_api.h cuda_profiler_api.h cuda_occupancy.h cuda_gl_interop.h "
              "cuda_texture_types.h cuda_surface_types.h cudaProfiler.h cudaTypedefs.h cudaGL.h "
              "cub/* cublas* cuComplex.h cudnn* cufft* curand* cusolver* cusparse* thrust/* "
              "cooperative_groups* device_launch_parameters.h device_functions.h device_types.h "
              "device_atomic_functions.h device_double_functions.h driver_types.h "
              "driver_functions.h mma.h math_constants.h math_functions.h vector_types.h "
              "vector_functions.h builtin_types.h sm_* nvtx* nvToolsExt* nccl.h crt/*");
}

enum { VERSION_WITHOUT_NVRTC = NEWEST_CUDA_MAJOR * 1000 };

/* Every macro that gives CUDA's version has this in its name. */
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

/* CUDART_VERSION and its like. The version is the input's, or else that of the NVRTC which would
 * compile for the architecture, so that the CPU takes the branches that a GPU would. */
static void add_version_macros(const source_input *input, int architecture, string_list *options)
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

static void add_arguments(const host_compiler *compiler, const source_input *input,
                          int architecture, string_list *arguments)
{
    string_list_add(arguments, "%s", compiler->path);
    host_compiler_add(arguments,
                      "-x c++ -std=c++17 -nostdinc -Wfatal-errors -fdiagnostics-color=never "
                      "-D__CUDACC__ -D__NVCC__");
    add_version_macros(input, architecture, arguments);
    if (!input->is_host_function)
        string_list_add(arguments, "-D__CUDA_ARCH__=%d0", architecture);
    for (const char *const *define = input->defines; define && *define; define++)
        string_list_add(arguments, "-D%s", *define);

    char folder[PATH_MAX];
    file_folder(input->path, folder);
    string_list_add(arguments, "-iquote%s", folder);
    for (const char *const *path = input->include_folders; path && *path; path++)
        if (!file_exists(*path, "cuda_runtime.h") && !file_exists(*path, "stdio.h"))
            string_list_add(arguments, "-I%s", *path);
}

static ww_status write_scratch_file(const char *scratch, const char *place, const char *name,
                                    const text *contents)
{
    char path[PATH_MAX];
    if (!FORMAT(path, "%s/%s" DEEP_FOLDER "/%s", scratch, place, name) || !file_make_parents(path))
        return FAIL(WW_ERROR_FILE, "cannot create %s", path);
    return file_write_text(path, contents);
}

static ww_status write_source(const source_input *input, const char *scratch)
{
    size_t mark = utf8_mark_size(input->contents.data, input->contents.size);
    text source = {0};
    text_printf(&source, "%s#line 1 ", embedded_macros);
    text_add_literal(&source, input->path);
    text_add(&source, "\n");
    text_append(&source, (const char *)input->contents.data + mark, input->contents.size - mark);
    text_add(&source, "\n");
    ww_status status = write_scratch_file(scratch, "source", "source.cu", &source);
    text_free(&source);
    /* The folder for absent headers has to exist before the first pass. */
    return status == WW_OK ? write_scratch_file(scratch, "absent", ".keep", &source) : status;
}

static bool stays_in_scratch(const char *name)
{
    int steps = 0;
    for (const char *dots = strstr(name, ".."); dots; dots = strstr(dots + 2, ".."))
        steps++;
    return name[0] != '/' && steps <= MOST_PARENT_STEPS;
}

/* Splits a make rule, in which `\ ` is a space inside a name. */
static void read_dependencies(const char *rule, string_list *names)
{
    text name = {0};
    const char *colon = strchr(rule, ':');
    for (const char *cursor = colon ? colon + 1 : ""; *cursor; cursor++) {
        if (string_starts(cursor, "\\ ") || string_starts(cursor, "\\#") ||
            string_starts(cursor, "$$")) {
            text_append(&name, ++cursor, 1);
        } else if (*cursor != ' ' && *cursor != '\n' && !string_starts(cursor, "\\\n")) {
            text_append(&name, cursor, 1);
        } else if (name.size > 0) {
            string_list_add(names, "%s", name.data);
            text_clear(&name);
        }
    }
    text_free(&name);
}

enum { LONGEST_RUN_S = 20, CHUNK_BYTES = 1 << 16 };

static ww_status read_to_end(int descriptor, const char *path, text *output)
{
    int64_t deadline_ns = ww_host_time_ns() + LONGEST_RUN_S * INT64_C(1000000000);
    char chunk[CHUNK_BYTES];
    while (output->size <= EXPANSION_LIMIT_BYTES) {
        int64_t left_ms = (deadline_ns - ww_host_time_ns()) / 1000000;
        if (left_ms <= 0)
            return FAIL(WW_ERROR_ARGUMENT,
                        "preprocessing %s takes longer than the limit of %d s\n  look for macros "
                        "or includes that multiply",
                        path, LONGEST_RUN_S);
        if (poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, (int)left_ms) <= 0)
            continue;
        ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk));
        if (size < 0)
            return FAIL(WW_ERROR_FILE, "cannot read the preprocessor's output: %s",
                        strerror(errno));
        if (size == 0)
            return WW_OK;
        text_append(output, chunk, (size_t)size);
        WW_TRY(text_status(output));
    }
    return FAIL(WW_ERROR_ARGUMENT,
                "%s, with its headers and macros, is larger than the limit of %d MiB", path,
                EXPANSION_LIMIT_BYTES >> 20);
}

static ww_status collect(pid_t child, int output, int errors, const char *path,
                         process_result *result)
{
    ww_status status = read_to_end(output, path, &result->output);
    siginfo_t ignored;
    if (status == WW_OK)
        TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &ignored, WEXITED | WNOWAIT));
    int ending = process_end(child);
    WW_TRY(status);
    result->succeeded = WIFEXITED(ending) && WEXITSTATUS(ending) == 0;
    lseek(errors, 0, SEEK_SET);
    return file_read_descriptor(errors, "the preprocessor's messages", EXPANSION_LIMIT_BYTES,
                                &result->errors);
}

/* As process_run(), but within limits of output and time: a few lines of macros can keep the
 * preprocessor busy for ever. `path` is for the message. */
static ww_status run_pass(const string_list *common, const char *const *mode, const char *path,
                          process_result *result)
{
    *result = (process_result){0};
    int errors;
    WW_TRY(memory_file_create((byte_span){0}, &errors));
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        close(errors);
        return FAIL(WW_ERROR_FILE, "cannot make a pipe: %s", strerror(errno));
    }
    string_list arguments = {.failed = common->failed};
    string_list_extend(&arguments, string_list_view(common));
    string_list_extend(&arguments, mode);
    pid_t child;
    const int channels[] = {errors, ends[1], errors, errors};
    ww_status status = string_list_status(&arguments);
    if (status == WW_OK)
        status = process_spawn(string_list_view(&arguments), channels, &child);
    string_list_free(&arguments);
    close(ends[1]);
    if (status == WW_OK)
        status = collect(child, ends[0], errors, path, result);
    close(ends[0]);
    close(errors);
    return status;
}

/* The list holds found headers too. An empty stand-in for one is harmless, as it is searched last.
 */
static ww_status create_absent_headers(const string_list *arguments, const char *path,
                                       const char *scratch, preprocessed *output)
{
    /* A fatal #error would leave no list, and the next pass would blame a header for it. */
    static const char *const list_headers[] = {
        "-M", "-MG", "-MTx", "-Wno-fatal-errors", "-fmax-errors=20", NULL};
    process_result listing;
    string_list names = {0};
    ww_status status = run_pass(arguments, list_headers, path, &listing);
    read_dependencies(text_string(&listing.output), &names);
    for (size_t i = 0; status == WW_OK && i < names.count; i++) {
        const char *name = names.items[i];
        if (!string_starts(name, scratch) && access(name, F_OK) == 0)
            string_list_add(&output->user_headers, "%s", name);
        if (!stays_in_scratch(name) || string_list_has(&output->absent_headers, name))
            continue;
        status = write_scratch_file(scratch, "absent", name, &(text){0});
        string_list_add(&output->absent_headers, "%s", name);
    }
    string_list_free(&names);
    process_result_free(&listing);
    return status;
}

/* Keeps the headers whose empty stand-in was really read, and warns of the unexpected ones. */
static void settle_absent_headers(preprocessed *output)
{
    string_list used = {0};
    for (size_t i = 0; i < output->absent_headers.count; i++) {
        const char *name = output->absent_headers.items[i];
        char marker[PATH_MAX];
        FORMAT(marker, "/absent" DEEP_FOLDER "/%s\"", name);
        const char *code = text_string(&output->code);
        const char *place = memmem(code, output->code.size, marker, strlen(marker));
        if (!place)
            continue;
        string_list_add(&used, "%s", name);
        if (header_is_standard(name) || header_is_toolkit(name))
            continue;
        text_printf(&output->warnings, "%s was not found, and counts as empty\n", name);
        if (output->missing_headers.count == 0)
            output->first_missing_offset = (size_t)(place - code);
        string_list_add(&output->missing_headers, "%s", name);
    }
    string_list_free(&output->absent_headers);
    output->absent_headers = used;
}

static ww_status expand(const string_list *arguments, const source_input *input,
                        preprocessed *output)
{
    process_result result;
    ww_status status =
        run_pass(arguments, (const char *[]){"-E", "-dD", "-Wcomment", "-Wundef", NULL},
                 input->path, &result);
    if (status == WW_OK && !result.succeeded)
        status = diagnostics_fail(input, text_string(&result.errors));
    if (status == WW_OK) {
        diagnostics_list_surprises(input, text_string(&result.errors), &output->warnings);
        output->code = result.output;
        result.output = (text){0};
        settle_absent_headers(output);
    }
    if (status == WW_OK && output->missing_headers.count > 0)
        status = diagnostics_list_undefined(text_string(&result.errors), &output->undefined);
    process_result_free(&result);
    return status;
}

static bool span_has(byte_span contents, const char *word)
{
    return contents.size > 0 && memmem(contents.data, contents.size, word, strlen(word));
}

static ww_status run_passes(string_list *arguments, const source_input *input, preprocessed *output)
{
    char scratch[PATH_MAX];
    WW_TRY(file_make_scratch(scratch));
    string_list_add(arguments, "-idirafter%s/absent" DEEP_FOLDER, scratch);
    string_list_add(arguments, "%s/source" DEEP_FOLDER "/source.cu", scratch);
    ww_status status = write_source(input, scratch);
    if (status == WW_OK && span_has(input->contents, "include"))
        status = create_absent_headers(arguments, input->path, scratch, output);
    if (status == WW_OK)
        status = expand(arguments, input, output);
    file_remove_tree(scratch);
    return status;
}

/* Whether the text can make the preprocessor look at other files, or at the clock. */
static bool looks_outside(byte_span contents)
{
    static const char *const words[] = {"include", "import", "embed", "__DATE__", "__TIME"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_has(contents, words[i]))
            return true;
    return false;
}

static bool stands_alone(const source_input *input)
{
    for (const char *const *define = input->defines; define && *define; define++)
        if (looks_outside(string_span(*define)))
            return false;
    return !looks_outside(input->contents);
}

/* A command preprocesses one source for each of its builds, and starting the preprocessor is most
 * of what a cached build costs. */
static ww_status run_through_cache(string_list *arguments, const source_input *input,
                                   preprocessed *output)
{
    cache_key key = {0};
    cache_key_add_list(&key, arguments);
    cache_key_add_file_identity(&key, arguments->items[0]);
    cache_key_add_string(&key, embedded_macros);
    cache_key_add_string(&key, input->path);
    cache_key_add(&key, input->contents.data, input->contents.size);
    text *const parts[] = {&output->code};
    if (cache_read(&key, parts, COUNT_OF(parts)))
        return text_status(&output->code);
    size_t warned_bytes = output->warnings.size;
    WW_TRY(run_passes(arguments, input, output));
    if (output->warnings.size == warned_bytes)
        cache_write_private(&key, parts, COUNT_OF(parts));
    return WW_OK;
}

ww_status preprocess(const host_compiler *compiler, const source_input *input, int architecture,
                     preprocessed *output)
{
    for (const char *const *define = input->defines; define && *define; define++)
        WW_TRY(floor_division_refuse(*define, ""));
    string_list arguments = {0};
    add_arguments(compiler, input, architecture, &arguments);
    ww_status status = string_list_status(&arguments);
    if (status == WW_OK)
        status = stands_alone(input) ? run_through_cache(&arguments, input, output)
                                     : run_passes(&arguments, input, output);
    string_list_free(&arguments);
    return status;
}

cache_key preprocessed_headers_key(const preprocessed *output)
{
    cache_key key = {0};
    for (size_t i = 0; i < output->user_headers.count; i++) {
        text contents = {0};
        file_read(output->user_headers.items[i], SOURCE_LIMIT_BYTES, &contents);
        cache_key_add(&key, contents.data, contents.size);
        text_free(&contents);
    }
    return key;
}

void preprocessed_free(preprocessed *output)
{
    string_list_free(&output->user_headers);
    text_free(&output->code);
    string_list_free(&output->absent_headers);
    string_list_free(&output->missing_headers);
    free(output->undefined.items);
    text_free(&output->warnings);
}
