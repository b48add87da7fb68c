/* Compiling a slice with the host compiler, through the disk cache. */
#include "backend/cpu/compile/compile.h"

#include "backend/cpu/compile/compile_key.h"
#include "backend/cpu/compile/features.h"
#include "backend/cpu/compile/precompiled.h"
#include "backend/cpu/compile/program.h"
#include "backend/cpu/function.h"
#include "base/elf_image.h"
#include "base/process.h"
#include "source/signature/from_tokens.h"

#include <elf.h>
#include <errno.h>
#include <string.h>

/* A plain variable with an initialiser, as in `volatile float sum = 0`, is the thread's own. */
bool cpu_needs_lock_step(const source_slice *slice)
{
    const token *word = slice->tokens.code.items + 1;
    for (; word->kind != TOKEN_END; word++) {
        if (!word->is_kept || !token_is(word, "volatile") || token_is(word + 1, "("))
            continue;
        const token *end = word;
        while (end->kind == TOKEN_WORD)
            end++;
        if (!token_is(end, "=") || token_is_any(word - 1, "__device__ __managed__"))
            return true;
    }
    return false;
}

/* The handler is in entry.cuh. */
static void add_division_guard(const host_compiler *compiler, string_list *arguments)
{
    host_compiler_add(arguments, "-DWW_GUARDS_DIVISION -fsanitize=integer-divide-by-zero "
                                 "-fno-sanitize-recover=integer-divide-by-zero");
    /* Under -fwrapv, g++ checks only the least integer over -1, which traps too. */
    if (!compiler->is_clang)
        host_compiler_add(arguments, "-fsanitize=signed-integer-overflow "
                                     "-fno-sanitize-recover=signed-integer-overflow");
}

void cpu_add_volatile_hooks(const host_compiler *compiler, string_list *arguments)
{
    enum { FIRST_VERSION = 11 }; /* of both compilers */
    if (compiler->major_version < FIRST_VERSION)
        string_list_add(arguments, "-DWW_ANY_MAY_BE_VOLATILE");
    else if (compiler->is_clang)
        host_compiler_add(arguments, "-mllvm -tsan-distinguish-volatile");
    else
        string_list_add(arguments, "--param=tsan-distinguish-volatile=1");
}

/* Makes the kernel call the hooks of hooks.cuh. Lock step needs the code in the order of its
 * source. The checker needs each access to stay whole and where it was written. */
static void add_instrumentation(const host_compiler *compiler, bool is_checked, bool is_lock_step,
                                string_list *arguments)
{
    static const char always[] =
        "-fsanitize=thread -fsanitize-coverage=trace-pc -fno-omit-frame-pointer "
        "-fno-optimize-sibling-calls";
    static const char for_checker[] = "-gdwarf-4 -g1 -fdata-sections -Wl,--sort-section=alignment";
    static const char for_gcc[] =
        "-fno-tree-sra -fno-tree-loop-im -fno-lifetime-dse -fno-aggressive-loop-optimizations";
    /* Before version 16, clang copies structs with the C library's functions, and no hook. Before
     * 14, it hooks atomics even in functions that are to be unseen. */
    static const char for_clang[] =
        "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset -mllvm "
        "-tsan-instrument-read-before-write -mllvm -tsan-instrument-atomics=0";
    string_list_add(arguments, is_lock_step ? "-O0" : "-O1");
    host_compiler_add(arguments, always);
    host_compiler_add(arguments, compiler->is_clang ? for_clang : for_gcc);
    if (!compiler->is_clang && compiler->major_version >= 11)
        string_list_add(arguments, "--param=tsan-instrument-func-entry-exit=0");
    host_compiler_add(arguments, is_checked ? for_checker : "");
    if (is_lock_step)
        cpu_add_volatile_hooks(compiler, arguments);
    if (is_checked)
        string_list_add(arguments, compiler->is_clang ? "-fsanitize=array-bounds"
                                                      : "-fsanitize=bounds,object-size");
    if (is_checked && compiler->is_clang && !is_lock_step)
        string_list_add(arguments, "-fsanitize-coverage=bb,no-prune");
}

void cpu_add_options(const host_compiler *compiler, const compile_request *request,
                     bool is_lock_step, string_list *arguments)
{
    /* CUDA code puns types and wraps integers freely. undefined.cuh has the sanitizers' handlers.
     */
    static const char common[] =
        "-O3 -march=native -fPIC -pipe -w -Wno-narrowing "
        "-fno-strict-aliasing -fwrapv -fno-math-errno -fno-trapping-math -fno-stack-protector "
        "-fsanitize=shift-exponent,float-cast-overflow -fvisibility=hidden "
        "-fdiagnostics-color=never";
    host_compiler_add(arguments, common);
    string_list_add(arguments, "-ffp-contract=%s", request->is_unfused ? "off" : "fast");
    /* With unique symbols, g++'s libraries could never be unloaded. */
    host_compiler_add(arguments,
                      compiler->is_clang ? "-fno-sanitize-link-runtime" : "-fno-gnu-unique");
    /* Earlier versions of g++ never take a loop to be finite. */
    if (compiler->major_version >= 10)
        string_list_add(arguments, "-fno-finite-loops");
    if (request->guards_division)
        add_division_guard(compiler, arguments);
    if (is_lock_step || request->is_checked)
        add_instrumentation(compiler, request->is_checked, is_lock_step, arguments);
}

static void add_arguments(const host_compiler *compiler, const compile_request *request,
                          bool is_lock_step, string_list *arguments)
{
    static const char for_kernels[] =
        "-nostdinc -nostdlib -fno-exceptions -fno-rtti -fno-threadsafe-statics -lm -lc -lgcc";
    /* g++'s usual libraries, less the sanitizer's own, which may not be installed. */
    static const char for_host_functions[] = "-nodefaultlibs -lstdc++ -lm -lc -lgcc_s -lgcc";
    string_list_add(arguments, "%s", compiler->path);
    cpu_add_options(compiler, request, is_lock_step, arguments);
    /* The entry has the kernel and its functions inlined, and g++ would compile each again alone.
     */
    if (!compiler->is_clang && !is_lock_step && !request->source.is_host_function)
        string_list_add(arguments, "-fwhole-program");
    host_compiler_add(arguments,
                      "-std=c++17 -shared -Wl,-z,defs -o " PROCESS_EXTRA_PATH " -xc++ -");
    if (!request->source.is_host_function)
        host_compiler_add(arguments, for_kernels);
    else if (!compiler->is_clang)
        host_compiler_add(arguments, for_host_functions);
}

/* The compiler's exit status does not tell a full disk from a mistake in the kernel. */
ww_status cpu_check_room(const char *log)
{
    static const int causes[] = {ENOSPC, EDQUOT};
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (strstr(log, strerror(causes[i])))
            return FAIL(WW_ERROR_FILE,
                        "the compiler cannot write to %s: %s\n  TMPDIR chooses another place",
                        file_temporary_folder(), strerror(causes[i]));
    return WW_OK;
}

/* Those of cpu_mark_operators(). */
static bool has_marks(const source_slice *slice)
{
    for (const token *word = slice->tokens.code.items + 1; word->kind != TOKEN_END; word++)
        if (word->is_kept && word->after && token_is_any(word, "( ) < > ="))
            return true;
    return false;
}

static ww_status run_compiler(const host_compiler *compiler, string_list *arguments,
                              const text *code, size_t common_bytes, const source_input *source,
                              const source_slice *slice, text *binary)
{
    process_result result;
    ww_status status = precompiled_run(compiler, arguments, code, common_bytes, &result);
    /* A mark may be what failed. And a true mistake is best told of in the user's own code. */
    if (status == WW_OK && !result.succeeded && has_marks(slice)) {
        process_result_free(&result);
        string_list_add(arguments, "-DWW_HOST_OPERATORS");
        status = process_run(arguments, text_span(code), &result);
    }
    if (status == WW_OK && !result.succeeded)
        status = cpu_check_room(text_string(&result.errors));
    if (status == WW_OK && !result.succeeded) {
        status = cpu_refuse_missing_feature(slice, text_string(&result.errors));
        if (status == WW_OK)
            status = diagnostics_fail(source, text_string(&result.errors));
    }
    if (status == WW_OK) {
        *binary = result.extra;
        result.extra = (text){0};
    }
    process_result_free(&result);
    return status;
}

/* All but the prelude's thread-local objects are __shared__. */
static size_t static_shared_bytes(byte_span binary)
{
    static const char *const own_names[] = {"N2ww",     "ww_",      "threadIdx",
                                            "blockIdx", "blockDim", "gridDim"};
    size_t total_bytes = 0;
    elf_symbol_table table = elf_find_symbols(binary);
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++) {
        bool is_shared = symbol.type == STT_TLS;
        for (size_t j = 0; is_shared && j < COUNT_OF(own_names); j++)
            is_shared = !strstr(symbol.name, own_names[j]);
        total_bytes += is_shared ? symbol.size_bytes : 0;
    }
    return total_bytes;
}

static bool has_symbol(byte_span binary, const char *name)
{
    elf_symbol_table table = elf_find_symbols(binary);
    elf_symbol symbol;
    for (size_t i = 0; elf_read_symbol(&table, i, &symbol); i++)
        if (string_equal(symbol.name, name))
            return true;
    return false;
}

static ww_status compile_slice(const host_compiler *compiler, const compile_request *request,
                               source_slice *slice, kernel_image *image)
{
    kernel_signature *signature = &image->signature;
    WW_TRY(signature_read_tokens(slice, signature));
    for (size_t i = 0; i < signature->variable_count; i++)
        FORMAT(signature->variables[i].symbol, "ww_variable_%zu", i);

    text code = {0};
    string_list arguments = {0};
    bool is_lock_step = !request->source.is_host_function && cpu_needs_lock_step(slice);
    if (is_lock_step)
        text_add(&image->notes,
                 "the kernel uses volatile memory, so the CPU runs each warp in lock "
                 "step, which is slow\n");
    add_arguments(compiler, request, is_lock_step, &arguments);
    size_t common_bytes;
    ww_status status =
        cpu_write_program(request, slice, signature, is_lock_step, &code, &common_bytes);
    if (status == WW_OK) {
        cache_key key = cpu_compile_key(compiler, &arguments, &code);
        text *const parts[] = {&image->binary};
        image->was_cached = cache_read(&key, parts, COUNT_OF(parts));
        if (!image->was_cached)
            status = run_compiler(compiler, &arguments, &code, common_bytes, &request->source,
                                  slice, &image->binary);
        if (!image->was_cached && status == WW_OK)
            cache_write(&key, parts, COUNT_OF(parts));
    }
    if (status == WW_OK) {
        byte_span binary = text_span(&image->binary);
        signature->traits.is_cooperative = has_symbol(binary, CPU_COOPERATIVE_MARK);
        signature->static_shared_bytes = static_shared_bytes(binary);
        status = diagnostics_check_static_shared(signature->static_shared_bytes);
        if (!request->has_textures && has_symbol(binary, CPU_TEXTURE_MARK))
            status = cpu_refuse_textures(slice);
    }
    string_list_free(&arguments);
    text_free(&code);
    return status;
}

ww_status cpu_compile(const compile_request *request, kernel_image *image)
{
    host_compiler compiler;
    WW_TRY(host_compiler_find(&compiler));
    WW_TRY(host_compiler_check_version(&compiler));
    int architecture = request->architecture ? request->architecture : CPU_ARCHITECTURE;
    source_slice slice;
    ww_status status = slice_create(&request->source, architecture, &slice);
    text_add(&image->notes, text_string(&slice.source.warnings));
    image->headers_key = preprocessed_headers_key(&slice.source);
    if (status == WW_OK)
        status = compile_slice(&compiler, request, &slice, image);
    slice_free(&slice);
    return status;
}
