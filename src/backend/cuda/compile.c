/* Compiling a slice with NVRTC, through the disk cache. */
#include "backend/cuda/compile.h"

#include "nvidia/nvrtc_library.h"
#include "source/file_names.h"
#include "source/signature/from_image.h"
#include "source/signature/from_tokens.h"
#include "source/signature/launch_bounds.h"
#include "source/slice/write.h"

#include <embedded.h>
#include <stdlib.h>
#include <string.h>

/* From here on NVRTC has a cache of its own, whose hits lack the assembler's report. */
enum { FIRST_CACHING_NVRTC = 12090 };

/* Before this, the assembler can crash on the line table of inlined code. We read only the PTX's.
 */
enum { FIRST_SOUND_LINE_TABLE = 12020 };

/* Some of these take seconds to compile, so each is included only where its words are used. */
static const struct {
    const char *words;
    const char *prefix;   /* of the headers, among those that the file names, to include */
    const char *fallback; /* included in any case; may be NULL */
} toolkit_headers[] = {
    {"half half2 __half* __float2half* __floats2half* __float22half*", "cuda_fp16", "cuda_fp16.h"},
    {"nv_bfloat16* __nv_bfloat16* __float2bfloat16* __bfloat16*", "cuda_bf16", "cuda_bf16.h"},
    {"__nv_fp8*", "cuda_fp8", "cuda_fp8.h"},
    {"__nv_fp6*", "cuda_fp6", "cuda_fp6.h"},
    {"__nv_fp4*", "cuda_fp4", "cuda_fp4.h"},
    {"wmma", "mma.h", "mma.h"},
    {"cuComplex cuFloatComplex cuDoubleComplex make_cu* cuCadd* cuCsub* cuCmul* cuCdiv* cuCabs* "
     "cuCreal* cuCimag* cuConj*",
     "cuComplex", "cuComplex.h"},
    {"CUDART_*", "math_constants", "math_constants.h"},
    {"curand*", "curand_kernel", "curand_kernel.h"},
    {"__pipeline_*", "cuda_pipeline", "cuda_pipeline_primitives.h"},
    {"__mbarrier_*", "cuda_awbarrier", "cuda_awbarrier_primitives.h"},
    {"cudaGraphSetConditional cudaGridDependencySynchronize cudaTriggerProgrammatic*",
     "cuda_device_runtime_api", "cuda_device_runtime_api.h"},
    {"this_thread_block this_grid thread_block* thread_group coalesced_* grid_group this_cluster",
     "cooperative_groups", "cooperative_groups.h"},
    {"cuda", "cuda/", NULL},
    {"BlockReduce", "cub/block/", "cub/block/block_reduce.cuh"},
    {"BlockScan", "cub/block/", "cub/block/block_scan.cuh"},
    {"BlockLoad", "cub/block/", "cub/block/block_load.cuh"},
    {"BlockStore", "cub/block/", "cub/block/block_store.cuh"},
    {"BlockRadixSort", "cub/block/", "cub/block/block_radix_sort.cuh"},
    {"BlockMergeSort", "cub/block/", "cub/block/block_merge_sort.cuh"},
    {"BlockExchange", "cub/block/", "cub/block/block_exchange.cuh"},
    {"BlockDiscontinuity", "cub/block/", "cub/block/block_discontinuity.cuh"},
    {"BlockHistogram", "cub/block/", "cub/block/block_histogram.cuh"},
    {"WarpLoad", "cub/warp/", "cub/warp/warp_load.cuh"},
    {"WarpStore", "cub/warp/", "cub/warp/warp_store.cuh"},
    {"WarpMergeSort", "cub/warp/", "cub/warp/warp_merge_sort.cuh"},
    {"WarpReduce", "cub/warp/", "cub/warp/warp_reduce.cuh"},
    {"WarpScan", "cub/warp/", "cub/warp/warp_scan.cuh"},
};

static void write_toolkit_includes(const source_slice *slice, text *code)
{
    const string_list *named = &slice->source.absent_headers;
    for (size_t i = 0; i < COUNT_OF(toolkit_headers); i++) {
        if (!slice_find(slice, toolkit_headers[i].words) &&
            !slice_arguments_contain(slice, toolkit_headers[i].words))
            continue;
        if (toolkit_headers[i].fallback)
            text_printf(code, "#include <%s>\n", toolkit_headers[i].fallback);
        for (size_t j = 0; j < named->count; j++)
            if (string_starts(named->items[j], toolkit_headers[i].prefix))
                text_printf(code, "#include <%s>\n", named->items[j]);
    }
}

static void write_program(const source_slice *slice, const kernel_signature *signature, text *code)
{
    text_add(code, embedded_types);
    write_toolkit_includes(slice, code);
    text_add(code, embedded_nvrtc_prelude);
    text_add(code, embedded_std_names);
    slice_write_for_nvrtc(slice, code);
    signature_write_table(signature, code);
    launch_bounds_write(slice, code);
}

static const char *find_option(const char *const *options, const char *prefix,
                               const char *long_prefix)
{
    for (; options && *options; options++)
        if (string_starts(*options, prefix) || string_starts(*options, long_prefix))
            return *options;
    return NULL;
}

static const char *find_architecture_option(const compile_request *request)
{
    return find_option(request->nvrtc_options, "-arch", "--gpu-architecture");
}

static void add_preprocessor_options(const source_input *source, const nvrtc_library *nvrtc,
                                     string_list *options)
{
    /* NVRTC defines only the compiler's own version. */
    string_list_add(options, "-DCUDART_VERSION=%d", nvrtc->version);
    string_list_add(options, "-DCUDA_VERSION=%d", nvrtc->version);
    char folder[PATH_MAX];
    file_folder(source->path, folder);
    string_list_add(options, "-I%s", folder);
    for (const char *const *path = source->include_folders; path && *path; path++)
        string_list_add(options, "-I%s", *path);
    for (const char *const *define = source->defines; define && *define; define++)
        string_list_add(options, "-D%s", *define);
}

static void add_options(const compile_request *request, const nvrtc_library *nvrtc, bool is_as_is,
                        string_list *options)
{
    const char *const *extra = request->nvrtc_options;
    if (!find_architecture_option(request))
        string_list_add(options, "-arch=sm_%d", request->architecture);
    if (!find_option(extra, "-std", "--std"))
        string_list_add(options, "-std=c++17");
    string_list_add(options, "--generate-line-info");
    string_list_add(options, "--ptxas-options=-v");
    string_list_add(options, "--device-int128");
    /* The slice holds no host code, but it does hold constexpr functions with no annotation. */
    string_list_add(options, "--device-as-default-execution-space");
    if (nvrtc->version >= FIRST_CACHING_NVRTC)
        string_list_add(options, "--no-cache");
    if (nvrtc->version < FIRST_SOUND_LINE_TABLE)
        string_list_add(options, "--ptxas-options=--suppress-debug-info");
    if (request->fast_math)
        string_list_add(options, "--use_fast_math");
    if (request->is_unfused && !find_option(extra, "-fmad", "--fmad"))
        string_list_add(options, "--fmad=false");
    if (is_as_is)
        add_preprocessor_options(&request->source, nvrtc, options);
    nvrtc_add_include_options(nvrtc, options);
    string_list_extend(options, extra);
}

typedef struct program {
    const nvrtc_library *nvrtc;
    nvrtcProgram handle;
} program;

static ww_status check(const program *unit, nvrtcResult result)
{
    if (result == NVRTC_SUCCESS)
        return WW_OK;
    return FAIL(WW_ERROR_COMPILE, "NVRTC failed: %s", unit->nvrtc->nvrtcGetErrorString(result));
}

static ww_status fetch(const program *unit, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                       nvrtcResult (*get)(nvrtcProgram, char *), bool is_string, text *output)
{
    size_t size = 0;
    WW_TRY(check(unit, get_size(unit->handle, &size)));
    char *bytes = calloc(size + 1, 1);
    if (!bytes)
        return FAIL_MEMORY();
    ww_status status = check(unit, get(unit->handle, bytes));
    text_append(output, bytes, is_string ? strlen(bytes) : size);
    free(bytes);
    return status == WW_OK ? text_status(output) : status;
}

/* When there is too much, the assembler's statistics are all that NVRTC passes on. */
static size_t reported_shared_bytes(const char *log)
{
    const char *digits = strstr(log, " bytes smem");
    while (digits && digits > log && digits[-1] != ' ')
        digits--;
    return digits ? strtoull(digits, NULL, 10) : 0;
}

static ww_status explain_failure(const program *unit, const source_input *source,
                                 nvrtcResult result)
{
    text log = {0};
    ww_status status = fetch(unit, unit->nvrtc->nvrtcGetProgramLogSize,
                             unit->nvrtc->nvrtcGetProgramLog, true, &log);
    if (status == WW_OK && result == NVRTC_ERROR_INVALID_OPTION)
        status =
            FAIL(WW_ERROR_ARGUMENT, "bad compiler option: %.*s", FIRST_LINE(text_string(&log)));
    else if (status == WW_OK)
        status = diagnostics_check_static_shared(reported_shared_bytes(text_string(&log)));
    if (status == WW_OK)
        status = log.size > 0 ? diagnostics_fail(source, text_string(&log)) : check(unit, result);
    if (unit->nvrtc->lacks_headers && strstr(text_string(&log), "open source file"))
        set_error("%s\nnote: %s has only some of CUDA's headers beside it\n"
                  "  install the Python package's `cuda%s` extra, or set CUDA_HOME to a whole "
                  "toolkit that suits the driver and the GPU",
                  ww_last_error(), unit->nvrtc->path,
                  unit->nvrtc->version / 1000 == NEWEST_CUDA_MAJOR ? "" : "12");
    text_free(&log);
    return status;
}

/* `symbols` gets a line for each expression. */
static ww_status build(const program *unit, const source_input *source, const string_list *options,
                       const string_list *expressions, kernel_image *image, text *symbols)
{
    const nvrtc_library *nvrtc = unit->nvrtc;
    for (size_t i = 0; i < expressions->count; i++)
        WW_TRY(check(unit, nvrtc->nvrtcAddNameExpression(unit->handle, expressions->items[i])));
    nvrtcResult result =
        nvrtc->nvrtcCompileProgram(unit->handle, (int)options->count, string_list_view(options));
    if (result != NVRTC_SUCCESS)
        return explain_failure(unit, source, result);
    for (size_t i = 0; i < expressions->count; i++) {
        const char *symbol = NULL;
        WW_TRY(
            check(unit, nvrtc->nvrtcGetLoweredName(unit->handle, expressions->items[i], &symbol)));
        text_printf(symbols, "%s\n", symbol);
    }
    WW_TRY(fetch(unit, nvrtc->nvrtcGetProgramLogSize, nvrtc->nvrtcGetProgramLog, true,
                 &image->report));
    WW_TRY(fetch(unit, nvrtc->nvrtcGetPTXSize, nvrtc->nvrtcGetPTX, true, &image->ptx));
    WW_TRY(fetch(unit, nvrtc->nvrtcGetCUBINSize, nvrtc->nvrtcGetCUBIN, false, &image->binary));
    if (image->binary.size == 0)
        return FAIL(WW_ERROR_ARGUMENT, "the compiler options ask for no machine code\n"
                                       "  name a real architecture, as in -arch=sm_90");
    return WW_OK;
}

static ww_status run_nvrtc(const nvrtc_library *nvrtc, const source_input *source, const text *code,
                           const string_list *options, kernel_image *image, text *symbols)
{
    program unit = {.nvrtc = nvrtc};
    text name = {0};
    file_name_write_for_nvrtc(GENERATED_FILE, &name);
    nvrtcResult created =
        nvrtc->nvrtcCreateProgram(&unit.handle, code->data, text_string(&name), 0, NULL, NULL);
    text_free(&name);
    WW_TRY(check(&unit, created));
    string_list expressions = {0};
    string_list_add(&expressions, "&::%s", image->signature.name);
    for (size_t i = 0; i < image->signature.variable_count; i++)
        string_list_add(&expressions, "&%s", image->signature.variables[i].value.name);
    ww_status status = string_list_status(&expressions);
    if (status == WW_OK)
        status = build(&unit, source, options, &expressions, image, symbols);
    string_list_free(&expressions);
    nvrtc->nvrtcDestroyProgram(&unit.handle);
    return status;
}

static void assign_symbols(const char *lines, kernel_signature *signature)
{
    int length = (int)strcspn(lines, "\n");
    FORMAT(signature->symbol, "%.*s", length, lines);
    for (size_t i = 0; i < signature->variable_count && lines[length]; i++) {
        lines += length + 1;
        length = (int)strcspn(lines, "\n");
        FORMAT(signature->variables[i].symbol, "%.*s", length, lines);
    }
}

static ww_status compile_slice(const compile_request *request, const nvrtc_library *nvrtc,
                               const source_slice *slice, kernel_image *image)
{
    text code = {0};
    text symbols = {0};
    string_list options = {0};
    write_program(slice, &image->signature, &code);
    add_options(request, nvrtc, slice->is_as_is, &options);
    ww_status status = code.failed || options.failed ? FAIL_MEMORY() : WW_OK;

    cache_key key = {0};
    cache_key_add(&key, code.data, code.size);
    cache_key_add_list(&key, &options);
    cache_key_add_file_identity(&key, nvrtc->path);
    text *const parts[] = {&image->binary, &image->ptx, &image->report, &symbols};
    /* The key cannot see into headers that NVRTC itself reads. */
    bool is_cacheable = !(slice->is_as_is && strstr(text_string(&code), "include")) &&
                        !find_option(request->nvrtc_options, "-include", "--pre-include");
    image->was_cached = status == WW_OK && is_cacheable && cache_read(&key, parts, COUNT_OF(parts));
    if (status == WW_OK && !image->was_cached) {
        status = run_nvrtc(nvrtc, &request->source, &code, &options, image, &symbols);
        if (status == WW_OK && is_cacheable)
            cache_write(&key, parts, COUNT_OF(parts));
    }
    /* Some releases of CUDA 12 let sm_90 have what only variants such as sm_90a may. */
    if (status == WW_OK && !find_architecture_option(request))
        status =
            diagnostics_check_static_shared(reported_shared_bytes(text_string(&image->report)));
    assign_symbols(text_string(&symbols), &image->signature);
    string_list_free(&options);
    text_free(&symbols);
    text_free(&code);
    return status;
}

/* The front end must take the branches that NVRTC would for an option such as -arch=sm_90a. */
static int read_target(const compile_request *request, string_list *defines)
{
    const char *option = find_architecture_option(request);
    const char *underscore = option ? strchr(option, '_') : NULL;
    if (!underscore)
        return request->architecture;
    char *variant;
    int architecture = (int)strtol(underscore + 1, &variant, 10);
    if (*variant == 'a') {
        string_list_add(defines, "__CUDA_ARCH_FEAT_SM%d_ALL", architecture);
        string_list_add(defines, "__CUDA_ARCH_SPECIFIC__=%d0", architecture);
    }
    if (*variant == 'a' || *variant == 'f')
        string_list_add(defines, "__CUDA_ARCH_FAMILY_SPECIFIC__=%d0", architecture);
    return architecture;
}

ww_status cuda_compile(const compile_request *request, kernel_image *image)
{
    const nvrtc_library *nvrtc;
    WW_TRY(nvrtc_load(request->driver_version, request->architecture, &nvrtc));
    string_list defines = {0};
    string_list_extend(&defines, request->source.defines);
    int architecture = read_target(request, &defines);
    source_input input = request->source;
    input.defines = string_list_view(&defines);
    input.cuda_version = nvrtc->version;
    source_slice slice;
    ww_status status = slice_create(&input, architecture, &slice);
    if (status == WW_OK)
        status = string_list_status(&defines);
    text_add(&image->notes, text_string(&slice.source.warnings));
    image->headers_key = preprocessed_headers_key(&slice.source);
    if (status == WW_OK)
        status = signature_read_tokens(&slice, &image->signature);
    if (status == WW_OK)
        status = compile_slice(request, nvrtc, &slice, image);
    slice_free(&slice);
    string_list_free(&defines);
    return status;
}
