/* Carrying out a build: compiling each file, and linking what is asked for. */
#include "program/build/plan.h"

#include "base/process.h"
#include "base/thread_pool.h"
#include "program/build/cuda_object.h"
#include "program/build/module.h"
#include "program/build/refusals.h"
#include "source/repair.h"
#include "source/source.h"

#include <errno.h>
#include <unistd.h>

bool source_is_cuda(const source_file *source)
{
    return source->is_cuda || string_ends(source->path, ".cu");
}

bool source_is_code(const source_file *source)
{
    const char *suffix = strrchr(source->path, '.');
    return source_is_cuda(source) || (suffix && string_is_any(suffix, ".c .cc .cpp .cxx .c++ .C"));
}

void source_add_host_arguments(const build_settings *settings, const source_file *source,
                               string_list *arguments)
{
    bool is_c = string_ends(source->path, ".c");
    string_list_add(arguments, "%s", settings->compiler.path);
    if (!is_c)
        string_list_add(arguments, "-std=gnu++%d", settings->standard ? settings->standard : 17);
    settings_add_host_options(settings, arguments);
    settings_add_preprocessing(settings, arguments);
    string_list_extend(arguments, string_list_view(&settings->dependency_options));
    string_list_extend(arguments, (const char *[]){"-D__NVCC__", "-fdiagnostics-color=never",
                                                   is_c ? "-xc" : "-xc++", source->path, NULL});
}

typedef struct file_work {
    compiled_file compiled;
    kept_status outcome;
} file_work;

typedef struct build {
    build_plan *plan;
    char scratch[PATH_MAX];
    file_work *files;
} build;

static ww_status run_on_source(const source_file *source, const string_list *arguments,
                               text *printed, text *warnings)
{
    process_result result;
    ww_status status = process_run(arguments, (byte_span){0}, &result);
    if (status == WW_OK && !result.succeeded)
        status = refuse_source(source->path, text_string(&result.errors));
    if (status == WW_OK)
        text_add(warnings, text_string(&result.errors));
    if (printed)
        text_add(printed, text_string(&result.output));
    process_result_free(&result);
    return status;
}

static ww_status compile_host_source(const build_settings *settings, const source_file *source,
                                     const char *stem, compiled_file *compiled)
{
    string_list arguments = {0};
    source_add_host_arguments(settings, source, &arguments);
    if (settings->watches_host)
        settings_add_host_hooks(settings, &arguments);
    host_compiler_add(&arguments, "-c -o");
    string_list_add(&arguments, "%s.o", stem);
    string_list_add(&compiled->inputs, "%s.o", stem);
    ww_status status = run_on_source(source, &arguments, NULL, &compiled->warnings);
    string_list_free(&arguments);
    return status;
}

/* The compiler reads the file itself unless it needs repair. `is_kept` says that the object
 * outlasts this build. */
static ww_status compile_repaired(const build_settings *settings, source_file source, bool is_kept,
                                  const char *stem, compiled_file *compiled)
{
    text read = {0};
    text repaired = {0};
    text notes = {0};
    ww_status status =
        source.contents.data ? WW_OK : file_read(source.path, SOURCE_LIMIT_BYTES, &read);
    byte_span contents = source.contents.data ? source.contents : text_span(&read);
    if (is_kept)
        cache_key_add(&source.version, contents.data, contents.size);
    if (status == WW_OK)
        status = source_repair(contents, source.path, &repaired, &notes);
    if (status == WW_OK && notes.size > 0) {
        source.contents = text_span(&repaired);
        text_add(&compiled->notes, text_string(&notes));
    }
    if (status == WW_OK)
        status = compile_cuda(settings, &source, stem, compiled);
    text_free(&read);
    text_free(&repaired);
    text_free(&notes);
    return status;
}

/* The runtime library tells the checker of these calls, and passes them on. Objects get this too,
 * as another linker may be given them. */
static void add_checked_calls(const build_settings *settings, string_list *arguments)
{
    if (settings->is_checked)
        string_list_add(
            arguments, "-Wl,--wrap=memcpy,--wrap=memmove,--wrap=memset,--wrap=memcmp,--wrap=fwrite,"
                       "--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,"
                       "--wrap=_Znwm,--wrap=_Znam,--wrap=_ZdlPv,--wrap=_ZdaPv,"
                       "--wrap=_ZdlPvm,--wrap=_ZdaPvm,"
                       "--wrap=clock,--wrap=clock_gettime,--wrap=gettimeofday,"
                       "--wrap=_ZNSt6chrono3_V212steady_clock3nowEv,"
                       "--wrap=_ZNSt6chrono3_V212system_clock3nowEv");
}

static ww_status join_inputs(const build_settings *settings, const string_list *inputs,
                             const char *output)
{
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){settings->compiler.path, "-r", "-nostdlib",
                                                    "-o", output, NULL});
    string_list_extend(&arguments, string_list_view(inputs));
    add_checked_calls(settings, &arguments);
    ww_status status = run_tool(&arguments, output, "link", NULL);
    string_list_free(&arguments);
    return status;
}

static void name_object(const build *state, size_t index, char path[PATH_MAX])
{
    const build_plan *plan = state->plan;
    const char *name = basename(plan->files.items[index].path);
    const char *suffix = strrchr(name, '.');
    int length = suffix ? (int)(suffix - name) : (int)strlen(name);
    if (plan->goal != GOAL_OBJECTS)
        string_format(path, PATH_MAX, "%s/%zu/%.*s.o", state->scratch, index, length, name);
    else if (plan->output)
        string_format(path, PATH_MAX, "%s", plan->output);
    else if (plan->output_folder)
        string_format(path, PATH_MAX, "%s/%.*s.o", plan->output_folder, length, name);
    else
        string_format(path, PATH_MAX, "%.*s.o", length, name);
}

/* Left alone, the compiler would name the rule and its file after a scratch file. */
static void name_dependencies(const build_plan *plan, const char *object, string_list *options)
{
    const string_list *asked = &plan->settings.dependency_options;
    string_list_extend(options, string_list_view(asked));
    if (!string_list_has(asked, "-MD") && !string_list_has(asked, "-MMD")) {
        string_list_free(options);
        return;
    }
    const char *target = plan->goal == GOAL_OBJECTS ? object : basename(object);
    if (!string_list_has(asked, "-MT"))
        string_list_extend(options, (const char *[]){"-MQ", target, NULL});
    const char *suffix = strrchr(basename(target), '.');
    if (!string_list_has(asked, "-MF"))
        string_list_add(options, "-MF%.*s.d", (int)(strlen(target) - (suffix ? strlen(suffix) : 0)),
                        target);
}

/* Leaves in `inputs` what the linker needs. For a program, a .cu file stays in two parts. */
static ww_status compile_file(const build *state, size_t index, compiled_file *compiled)
{
    const build_plan *plan = state->plan;
    const source_file *source = &plan->files.items[index];
    if (!source_is_code(source)) {
        string_list_add(&compiled->inputs, "%s", source->path);
        return WW_OK;
    }
    char stem[PATH_MAX];
    char object[PATH_MAX];
    if (!FORMAT(stem, "%s/%zu/%s", state->scratch, index, basename(source->path)) ||
        !file_make_parents(stem))
        return FAIL(WW_ERROR_FILE, "cannot create %s: %s", stem, strerror(errno));
    name_object(state, index, object);
    build_settings settings = plan->settings;
    settings.dependency_options = (string_list){0};
    name_dependencies(plan, object, &settings.dependency_options);
    ww_status status =
        source_is_cuda(source)
            ? compile_repaired(&settings, *source, plan->goal != GOAL_PROGRAM, stem, compiled)
            : compile_host_source(&settings, source, stem, compiled);
    string_list_free(&settings.dependency_options);
    if (status != WW_OK || (plan->goal == GOAL_PROGRAM && !settings.is_relocatable))
        return status;
    status = join_inputs(&settings, &compiled->inputs, object);
    string_list_free(&compiled->inputs);
    string_list_add(&compiled->inputs, "%s", object);
    return status;
}

static bool compile_task(void *context, size_t index, size_t thread)
{
    (void)thread;
    build *state = context;
    file_work *file = &state->files[index];
    return status_keep(&file->outcome, compile_file(state, index, &file->compiled)) == WW_OK;
}

/* The objects and archives that may hold relocatable device code. */
static void list_device_inputs(const build_settings *settings, const string_list *inputs,
                               string_list *files)
{
    for (size_t i = 0; i < inputs->count; i++)
        if (!string_ends(inputs->items[i], ".s") && !strstr(basename(inputs->items[i]), ".so"))
            string_list_add(files, "%s", inputs->items[i]);
    const string_list *options = &settings->link_options;
    for (size_t i = 0; i < options->count; i++) {
        for (size_t j = 0; string_starts(options->items[i], "-l") && j < options->count; j++) {
            char path[PATH_MAX];
            if (string_starts(options->items[j], "-L") &&
                FORMAT(path, "%s/lib%s.a", options->items[j] + 2, options->items[i] + 2) &&
                access(path, R_OK) == 0)
                string_list_add(files, "%s", path);
        }
    }
}

static ww_status link_device_code(const build *state, const string_list *inputs, string_list *added)
{
    char stem[PATH_MAX];
    FORMAT(stem, "%s/device_link", state->scratch);
    string_list files = {0};
    list_device_inputs(&state->plan->settings, inputs, &files);
    ww_status status = module_link_relocatable(&state->plan->settings, &files, stem, added);
    string_list_free(&files);
    return status;
}

static ww_status link_program(build_plan *plan, const string_list *inputs)
{
    const build_settings *settings = &plan->settings;
    const char *output = plan->output ? plan->output : "a.out";
    string_list arguments = {0};
    string_list_add(&arguments, "%s", settings->compiler.path);
    string_list_extend(&arguments, string_list_view(&settings->host_options));
    string_list_extend(&arguments, string_list_view(inputs));
    string_list_extend(&arguments, (const char *[]){"-o", output, NULL});
    string_list_add(&arguments, "-L%s/lib64", settings->toolkit);
    string_list_extend(&arguments, string_list_view(&settings->link_options));
    add_checked_calls(settings, &arguments);
    host_compiler_add(&arguments, "-lcudart -lrt -lpthread -ldl -Xlinker -rpath -Xlinker");
    string_list_add(&arguments, "%s/lib64", settings->toolkit);
    for (size_t i = 0; plan->shows_commands && i < arguments.count; i++)
        text_printf(&plan->warnings, "%s%s%s", i == 0 ? "#$ " : "", arguments.items[i],
                    i + 1 < arguments.count ? " " : "\n");
    ww_status status = run_tool(&arguments, "the program", "link", &plan->warnings);
    string_list_free(&arguments);
    return status;
}

static ww_status make_archive(const build_plan *plan, const string_list *inputs)
{
    char archiver[PATH_MAX];
    if (!process_find_program("ar", archiver))
        return FAIL(WW_ERROR_DEVICE, "-lib needs `ar`, which is not on PATH");
    const char *output = plan->output ? plan->output : "a.a";
    unlink(output);
    string_list arguments = {0};
    string_list_extend(&arguments, (const char *[]){archiver, "qcs", output, NULL});
    string_list_extend(&arguments, string_list_view(inputs));
    ww_status status = run_tool(&arguments, output, "build", NULL);
    string_list_free(&arguments);
    return status;
}

static ww_status link_inputs(const build *state, string_list *inputs)
{
    build_plan *plan = state->plan;
    if (plan->goal == GOAL_OBJECTS)
        return WW_OK;
    if (plan->goal == GOAL_ARCHIVE)
        return make_archive(plan, inputs);
    string_list added = {0};
    ww_status status = link_device_code(state, inputs, &added);
    if (status == WW_OK && plan->goal == GOAL_PROGRAM) {
        string_list_extend(inputs, string_list_view(&added));
        status = link_program(plan, inputs);
    } else if (status == WW_OK) {
        host_compiler_add(&added, "-xc /dev/null");
        status = join_inputs(&plan->settings, &added, plan->output ? plan->output : "a_dlink.o");
    }
    string_list_free(&added);
    return status;
}

static ww_status compile_and_link(build *state)
{
    build_plan *plan = state->plan;
    parallel_for(plan->files.count, compile_task, state);
    string_list inputs = {0};
    ww_status status = WW_OK;
    for (file_work *file = state->files; file < state->files + plan->files.count; file++) {
        if (status == WW_OK) {
            status = status_raise(&file->outcome);
            plan->lacks_definition = file->compiled.lacks_definition;
            text_add(&plan->warnings, status == WW_OK ? text_string(&file->compiled.warnings) : "");
        }
        string_list_extend(&inputs, string_list_view(&file->compiled.inputs));
        string_list_free(&file->compiled.inputs);
        text_add(&plan->notes, text_string(&file->compiled.notes));
        text_free(&file->compiled.notes);
        text_free(&file->compiled.warnings);
        status_free(&file->outcome);
    }
    if (status == WW_OK)
        status = link_inputs(state, &inputs);
    string_list_free(&inputs);
    return status;
}

/* As nvcc's, -E shows the device pass. The options for -M are among those for dependencies. */
static ww_status preprocess_files(build_plan *plan)
{
    FOR_EACH (const source_file, source, plan->files) {
        bool is_rule = plan->goal == GOAL_DEPENDENCIES;
        string_list arguments = {0};
        if (source_is_cuda(source))
            expansion_add_arguments(&plan->settings, source,
                                    is_rule ? FOR_HOST_PASS : FOR_DEVICE_PASS, &arguments);
        else
            source_add_host_arguments(&plan->settings, source, &arguments);
        string_list_add(&arguments, "-E");
        ww_status status = run_on_source(source, &arguments, &plan->printed, &plan->warnings);
        string_list_free(&arguments);
        WW_TRY(status);
    }
    ww_status status = plan->output ? file_write_text(plan->output, &plan->printed) : WW_OK;
    if (plan->output)
        text_clear(&plan->printed);
    return status;
}

static bool is_for_linker(const char *path)
{
    const char *suffix = strrchr(basename(path), '.');
    return suffix &&
           (string_is_any(suffix, ".o .obj .a .lib .so") || strstr(basename(path), ".so."));
}

static bool is_header(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && string_is_any(suffix, ".h .hpp .cuh");
}

static ww_status check_files(const build_plan *plan)
{
    if (plan->files.count == 0)
        return FAIL(WW_ERROR_ARGUMENT, "no file is given to build");
    if (plan->goal == GOAL_OBJECTS && plan->output && plan->files.count > 1)
        return FAIL(WW_ERROR_ARGUMENT, "-o names one object, but %zu files are to be compiled",
                    plan->files.count);
    FOR_EACH (const source_file, source, plan->files) {
        if (!source->contents.data && access(source->path, R_OK) != 0)
            return FAIL(WW_ERROR_FILE, "cannot read %s: %s", source->path, strerror(errno));
        if (plan->output && file_is_same(plan->output, source->path))
            return FAIL(WW_ERROR_ARGUMENT, "-o %s would replace an input", plan->output);
        const char *suffix = strrchr(basename(source->path), '.');
        if (suffix && string_is_any(suffix, ".ptx .cubin .fatbin"))
            return FAIL(WW_ERROR_UNSUPPORTED, "%s is a GPU's code: the CPU needs its source",
                        source->path);
        if (!source->is_cuda && is_header(source->path))
            return FAIL(WW_ERROR_ARGUMENT, "%s is a header: give the files that include it",
                        source->path);
        if (!source_is_code(source) && !is_for_linker(source->path))
            return FAIL(WW_ERROR_ARGUMENT,
                        "%s is not named as a source, an object or a library is\n"
                        "  end a CUDA file's name in .cu, or give -x cu",
                        source->path);
    }
    source_file output = {.path = plan->output ? plan->output : ""};
    if (is_header(output.path) || source_is_code(&output))
        return FAIL(WW_ERROR_ARGUMENT, "-o %s names a source file", plan->output);
    return WW_OK;
}

static bool shares_memory(const source_file *source)
{
    text read = {0};
    if (!source->contents.data && source_is_code(source))
        file_read(source->path, SOURCE_LIMIT_BYTES, &read);
    byte_span code = source->contents.data ? source->contents : text_span(&read);
    token whole = {.start = code.data, .length = code.size};
    bool shares = false;
    for (token word = {0}; !shares && code.size > 0 && token_next_word(&whole, &word);)
        shares = token_is_any(&word, SHARING_WORDS);
    text_free(&read);
    return shares;
}

ww_status plan_carry_out(build_plan *plan)
{
    WW_TRY(check_files(plan));
    if (plan->goal == GOAL_PREPROCESSED || plan->goal == GOAL_DEPENDENCIES)
        return preprocess_files(plan);
    FOR_EACH (const source_file, source, plan->files)
        plan->settings.watches_host |= plan->settings.is_checked && shares_memory(source);
    build state = {.plan = plan};
    WW_TRY(file_make_scratch(state.scratch));
    state.files = calloc(plan->files.count, sizeof *state.files);
    ww_status status = state.files ? compile_and_link(&state) : FAIL_MEMORY();
    free(state.files);
    file_remove_tree(state.scratch);
    return status;
}

void plan_free(build_plan *plan)
{
    settings_free(&plan->settings);
    free(plan->files.items);
    text_free(&plan->printed);
    text_free(&plan->warnings);
    text_free(&plan->notes);
}
