/* Compiling a .cu file, in both passes and through the disk cache. */
#include "program/build/cuda_object.h"

#include "backend/cpu/compile/compile.h"
#include "backend/cpu/compile/compile_key.h"
#include "backend/cpu/compile/features.h"
#include "backend/cpu/compile/precompiled.h"
#include "base/thread_pool.h"
#include "program/build/kernel_needs.h"
#include "program/build/lock_step.h"
#include "program/build/refusals.h"

#include <library_sources/embedded.h>
#include <unistd.h>

enum { OBJECT_LIMIT_BYTES = 1 << 30 };

typedef struct compilation {
    const build_settings *settings;
    const source_file *source;
    const char *stem;
    uint64_t unit;
    text host_object;
    compiled_file *compiled;
} compilation;

/* As -Iinclude does, or an -isystem or -include whose path is the next word. */
static bool may_seek_in_current_folder(const string_list *options)
{
    for (size_t i = 0; i < options->count; i++)
        if (string_is_any(options->items[i], "-I* -i*") &&
            !string_is_any(options->items[i], "-I/* -isystem/*"))
            return true;
    return false;
}

/* One file may be in a program twice, with other macros. The unit is in the compiled code, so what
 * is left out here lets builds share the cache. */
static uint64_t name_unit(const build_settings *settings, const source_file *source)
{
    cache_key key = source->version;
    char folder[PATH_MAX];
    bool is_relative = source->path[0] != '/' ||
                       may_seek_in_current_folder(&settings->preprocessor_options) ||
                       may_seek_in_current_folder(&settings->host_options);
    cache_key_add_string(&key, is_relative && getcwd(folder, sizeof folder) ? folder : "");
    cache_key_add_string(&key, source->path);
    cache_key_add_list(&key, &settings->preprocessor_options);
    cache_key_add_list(&key, &settings->host_options);
    return key.words[0];
}

/* Appends the object, and the compiler's log. *succeeded says whether there is an object. */
static ww_status run_compiler(const host_compiler *compiler, const string_list *options,
                              const compiler_pass *pass, const char *path, text *object, text *log,
                              bool *succeeded)
{
    string_list arguments = {.failed = options->failed};
    string_list_extend(&arguments, string_list_view(options));
    string_list_extend(&arguments, (const char *[]){"-c", "-", "-o", path, NULL});
    process_result result;
    ww_status status =
        precompiled_run(compiler, &arguments, &pass->code, pass->common_bytes, &result);
    *succeeded = result.succeeded;
    text_clear(log);
    text_add(log, text_string(&result.errors));
    process_result_free(&result);
    string_list_free(&arguments);
    return status == WW_OK && *succeeded ? file_read(path, OBJECT_LIMIT_BYTES, object) : status;
}

/* Columns are those of the rewritten code. */
static void add_language(const build_settings *settings, string_list *arguments)
{
    settings_add_cuda_language(settings, arguments);
    host_compiler_add(arguments, "-fno-show-column");
    host_compiler_add(arguments, settings->compiler.is_clang
                                     ? "-ferror-limit=8 -fno-caret-diagnostics"
                                     : "-fmax-errors=8");
}

static void add_host_arguments(const build_settings *settings, const compiler_pass *pass,
                               string_list *arguments)
{
    string_list_add(arguments, "%s", settings->compiler.path);
    settings_add_host_options(settings, arguments);
    add_language(settings, arguments);
    /* What only kernels use is unused in this pass. */
    host_compiler_add(arguments, "-pipe -Wno-unused-function -Wno-unused-const-variable "
                                 "-Wno-pedantic -Wno-unknown-pragmas -Wno-unused-local-typedefs");
    const token_array *code = &pass->file.slice.tokens.code;
    if (settings->watches_host ||
        (settings->is_checked &&
         tokens_contain(code->items, code->items + code->count, SHARING_WORDS)))
        settings_add_host_hooks(settings, arguments);
}

static ww_status compile_host_pass(void *context)
{
    compilation *work = context;
    compiler_pass pass;
    string_list arguments = {0};
    text log = {0};
    ww_status status = pass_write(work->settings, work->source, work->unit, HOST_PASS, &pass);
    if (status == WW_OK) {
        add_host_arguments(work->settings, &pass, &arguments);
        cache_key key = cpu_compile_key(&work->settings->compiler, &arguments, &pass.code);
        text *const parts[] = {&work->host_object, &log};
        bool succeeded = cache_read(&key, parts, COUNT_OF(parts));
        if (!succeeded) {
            char path[PATH_MAX];
            FORMAT(path, "%s.host.o", work->stem);
            status = run_compiler(&work->settings->compiler, &arguments, &pass, path,
                                  &work->host_object, &log, &succeeded);
            if (status == WW_OK && succeeded)
                cache_write(&key, parts, COUNT_OF(parts));
        }
        if (status == WW_OK && !succeeded)
            status = refuse_source(work->source->path, text_string(&log));
    }
    if (status == WW_OK)
        text_printf(&work->compiled->warnings, "%s%s", text_string(&pass.file.source.warnings),
                    text_string(&log));
    text_free(&log);
    string_list_free(&arguments);
    pass_free(&pass);
    return status;
}

static void add_device_arguments(const build_settings *settings, const compiler_pass *pass,
                                 string_list *arguments)
{
    string_list_add(arguments, "%s", settings->compiler.path);
    compile_request request = {.is_checked = settings->is_checked,
                               .is_unfused = settings->is_unfused};
    cpu_add_options(&settings->compiler, &request, pass->is_lock_step, arguments);
    add_language(settings, arguments);
    if (settings->counts_work)
        host_compiler_add(arguments, "-DWW_COUNTS_WORK -fsanitize-coverage=trace-pc");
    host_compiler_add(arguments, "-ffunction-sections -fdata-sections -fno-threadsafe-statics");
    /* Else g++ declares the hooks itself, with other types. */
    host_compiler_add(arguments, settings->compiler.is_clang ? "" : "-fno-nonansi-builtins");
    /* These change what the code means, or how its types are laid out. */
    for (size_t i = 0; i < settings->host_options.count; i++)
        if (string_is_any(settings->host_options.items[i],
                          "-fsigned-char -funsigned-char -fshort-* -fpack-struct* -fpermissive "
                          "-fms-extensions -fconstexpr-* -ftemplate-depth*"))
            string_list_add(arguments, "%s", settings->host_options.items[i]);
}

static ww_status compile_device_code(const compilation *work, const compiler_pass *pass,
                                     string_list *arguments, text *object)
{
    char path[PATH_MAX];
    FORMAT(path, "%s.device.o", work->stem);
    text log = {0};
    bool succeeded;
    const host_compiler *compiler = &work->settings->compiler;
    ww_status status = run_compiler(compiler, arguments, pass, path, object, &log, &succeeded);
    /* A mark may be what failed. And a true mistake is best told of in the user's own code. */
    if (status == WW_OK && !succeeded) {
        string_list_add(arguments, "-DWW_HOST_OPERATORS");
        status = run_compiler(compiler, arguments, pass, path, object, &log, &succeeded);
    }
    if (status == WW_OK && !succeeded)
        status = cpu_refuse_missing_feature(&pass->file.slice, text_string(&log));
    if (status == WW_OK && !succeeded)
        status = refuse_source(work->source->path, text_string(&log));
    text_free(&log);
    WW_TRY(status);
    return settle_kernel_needs(object, pass, !work->settings->is_relocatable,
                               &work->compiled->lacks_definition);
}

static ww_status add_plain_kernels(const compilation *work, text *stepped)
{
    compiler_pass pass;
    string_list arguments = {0};
    text plain = {0};
    ww_status status =
        pass_write(work->settings, work->source, work->unit, PLAIN_DEVICE_PASS, &pass);
    add_device_arguments(work->settings, &pass, &arguments);
    if (status == WW_OK)
        status = compile_device_code(work, &pass, &arguments, &plain);
    if (status == WW_OK)
        status = lock_step_combine(work->settings, stepped, &plain, work->stem);
    text_free(&plain);
    string_list_free(&arguments);
    pass_free(&pass);
    return status;
}

/* Leaves the module in `object`, unless it is relocatable. */
static ww_status make_device_code(const compilation *work, const compiler_pass *pass,
                                  device_object *object)
{
    string_list arguments = {0};
    add_device_arguments(work->settings, pass, &arguments);
    cache_key key = cpu_compile_key(&work->settings->compiler, &arguments, &pass->code);
    cache_key_add_string(&key, embedded_module_layout);
    text *const parts[] = {&object->bytes};
    if (cache_read(&key, parts, COUNT_OF(parts))) {
        string_list_free(&arguments);
        return WW_OK;
    }
    ww_status status = compile_device_code(work, pass, &arguments, &object->bytes);
    string_list_free(&arguments);
    if (status == WW_OK && pass->is_lock_step && !work->settings->is_relocatable &&
        !work->settings->is_checked && lock_step_is_separable(&object->bytes))
        status = add_plain_kernels(work, &object->bytes);
    if (status == WW_OK && !work->settings->is_relocatable) {
        text module = {0};
        status = module_link(work->settings, object, work->stem, &module);
        text_free(&object->bytes);
        object->bytes = module;
    }
    if (status == WW_OK)
        cache_write(&key, parts, COUNT_OF(parts));
    return status;
}

static ww_status compile_device_pass(const compilation *work)
{
    const build_settings *settings = work->settings;
    string_list *inputs = &work->compiled->inputs;
    compiler_pass pass;
    ww_status status = pass_write(settings, work->source, work->unit, DEVICE_PASS, &pass);
    device_object object = {.unit = work->unit, .is_lock_step = pass.is_lock_step};
    if (status == WW_OK)
        status = make_device_code(work, &pass, &object);
    if (status == WW_OK && settings->is_relocatable)
        status = module_embed_relocatable(settings, &object, work->stem, inputs);
    else if (status == WW_OK)
        status = module_embed(settings, &object.bytes, &work->unit, 1, work->stem, inputs);
    text_free(&object.bytes);
    pass_free(&pass);
    return status;
}

/* The device pass has all the code, so its errors are the ones that are told. */
ww_status compile_cuda(const build_settings *settings, const source_file *source, const char *stem,
                       compiled_file *compiled)
{
    compilation work = {settings, source, stem, name_unit(settings, source), .compiled = compiled};
    background_step host_step = {0};
    background_start(&host_step, compile_host_pass, &work);
    kept_status device = {0};
    status_keep(&device, compile_device_pass(&work));
    ww_status status = background_join(&host_step);
    status = device.status == WW_OK ? status : status_raise(&device);
    status_free(&device);
    const char *path = string_list_add(&compiled->inputs, "%s.host.o", stem);
    if (status == WW_OK)
        status = path ? file_write_text(path, &work.host_object) : FAIL_MEMORY();
    text_free(&work.host_object);
    return status;
}
