/* Reading a file and its recipe, or a capture, which is the first step on the way to a job. */
#include "load/loaded_job.h"

#include "job/bind/overrides.h"
#include "job/import/compiled.h"
#include "load/destinations.h"
#include "options/recipe.h"

#include <unistd.h>

enum { COMPILED_LIMIT_BYTES = 64 << 20 };

ww_status loaded_job_path(const command_request *typed, const char **path)
{
    const setting *file = typed->operands;
    if (!file)
        return FAIL(WW_ERROR_ARGUMENT, "name a .cu file; --help shows how");
    if (file->next)
        return FAIL(WW_ERROR_ARGUMENT,
                    "`%s` is neither an option nor NAME=VALUE, and the file is %s",
                    file->next->value, file->value);
    *path = file->value;
    return WW_OK;
}

/* The front end, and so the CPU too, must see the options that change what the source means. */
static ww_status add_compile_option(command_request *sorted, setting given)
{
    if (string_starts(given.value, "-D") || string_starts(given.value, "-I")) {
        given.which = given.value[1] == 'D' ? OPTION_DEFINE : OPTION_INCLUDE;
        given.value += 2;
    } else if (string_ends(given.value, "-use_fast_math")) {
        given.which = OPTION_FAST_MATH;
    }
    if (!*given.value)
        return FAIL(WW_ERROR_ARGUMENT,
                    "--compile-option takes an option with its value in one word, as in -DNAME");
    return request_add_setting(sorted, &given);
}

static ww_status sort_compile_options(command_request *asked)
{
    command_request unsorted = *asked;
    *asked = (command_request){0};
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < unsorted.count; i++) {
        const setting *each = &unsorted.items[i];
        status = each->which == OPTION_COMPILE_OPTION ? add_compile_option(asked, *each)
                                                      : request_add_setting(asked, each);
    }
    request_free(&unsorted);
    return status;
}

static ww_status make_compile_request(loaded_job *read)
{
    WW_TRY(sort_compile_options(&read->options));
    /* The command line's folders are searched before the recipe's. */
    for (int is_from_recipe = 0; is_from_recipe < 2; is_from_recipe++) {
        for (const setting *each = read->options.include_folders; each; each = each->next) {
            char folder[PATH_MAX];
            setting_path(each, read->path, each->value, folder);
            if (each->is_from_recipe == is_from_recipe)
                string_list_add(&read->include_folders, "%s", folder);
        }
    }
    for (const setting *each = read->options.compile_options; each; each = each->next)
        string_list_add(&read->nvrtc_options, "%s", each->value);
    for (const setting *each = read->options.defines; each; each = each->next)
        string_list_add(&read->defines, "%s", each->value);
    read->request = (compile_request){
        .source = {.path = read->path,
                   .contents = text_span(&read->source),
                   .name = read->options.launch.kernel,
                   .defines = string_list_view(&read->defines),
                   .include_folders = string_list_view(&read->include_folders)},
        .nvrtc_options = string_list_view(&read->nvrtc_options),
        .fast_math = read->options.fast_math,
        .has_textures = capture_is_from_main(read->captured),
    };
    bool has_failed =
        read->defines.failed || read->include_folders.failed || read->nvrtc_options.failed;
    return has_failed ? FAIL_MEMORY() : WW_OK;
}

static void free_options(loaded_job *freed)
{
    string_list_free(&freed->defines);
    string_list_free(&freed->include_folders);
    string_list_free(&freed->nvrtc_options);
    request_free(&freed->options);
    capture_recipe_free(&freed->recipe);
}

/* The recipe counts in full, since it describes no launch. A typed name for the kernel stays if it
 * has template arguments, which a --set may change. */
static ww_status merge_with_main(loaded_job *read, const command_request *typed)
{
    const char *launched = read->captured->main->origin.kernel;
    command_request merged = {0};
    ww_status status =
        capture_recipe_merge(read->path, text_span(&read->original), launched, typed, &merged);
    if (status == WW_OK)
        status = capture_add_launch(read->captured, true, &read->options);
    if (status == WW_OK)
        status = request_overlay(&read->options, &merged);
    if (status == WW_OK && !(typed->launch.kernel && strchr(typed->launch.kernel, '<')))
        status = request_add(&read->options, OPTION_KERNEL, launched);
    request_free(&merged);
    return status == WW_OK ? make_compile_request(read) : status;
}

static ww_status merge_options(loaded_job *read, const command_request *typed)
{
    free_options(read);
    if (capture_is_from_main(read->captured))
        return merge_with_main(read, typed);
    if (read->captured) {
        WW_TRY(capture_add_launch(read->captured, !read->is_compiled, &read->options));
        if (!read->is_compiled)
            WW_TRY(capture_recipe_read(read->path, text_span(&read->original), typed,
                                       &read->options, &read->recipe));
        WW_TRY(request_overlay(&read->options, typed));
        return make_compile_request(read);
    }
    bool has_recipe = !read->is_compiled && !typed->is_whole_launch;
    WW_TRY(recipe_merge(read->path, has_recipe ? text_span(&read->original) : string_span(""),
                        typed, &read->options));
    return make_compile_request(read);
}

/* Otherwise a sweep of n would time the same work under every label. */
static ww_status refuse_idle_count(const loaded_job *read, const command_request *given)
{
    if (read->captured && given->launch.count && !read->typed.launch.grid)
        return FAIL(WW_ERROR_ARGUMENT,
                    "a capture has its own launch and arrays, so another n would change nothing\n"
                    "  give --grid too, or a parameter's value, or a length as in NAME=zeros@1000");
    return WW_OK;
}

/* What a --set means depends on the kernel, which the other options choose. */
static ww_status interpret(loaded_job *read)
{
    read->is_compiled = path_is_compiled(read->path);
    text_append(&read->source, read->original.data, read->original.size);
    WW_TRY(text_status(&read->original));
    WW_TRY(merge_options(read, &read->typed));
    if (!read->options.sets)
        return text_status(&read->source);
    command_request all = {0};
    command_request extra = {0};
    text edited = {0};
    source_input input = read->request.source;
    if (read->is_compiled)
        input.contents = string_span("");
    ww_status status = overrides_translate(&input, &read->options, &extra, &edited);
    text_free(read->is_compiled ? &edited : &read->source);
    if (!read->is_compiled)
        read->source = edited;
    if (status == WW_OK && setting_named(read->options.sets, "n") &&
        !setting_named(extra.launch.arguments, "n"))
        status = refuse_idle_count(read, &extra);
    if (status == WW_OK)
        status = request_overlay(&all, &read->typed);
    if (status == WW_OK)
        status = request_overlay(&all, &extra);
    if (status == WW_OK)
        status = merge_options(read, &all);
    if (status == WW_OK)
        status = overrides_name_later_kernels(&read->options);
    request_free(&extra);
    request_free(&all);
    return status;
}

ww_status loaded_job_derive(const loaded_job *base, byte_span source, const command_request *extra,
                            loaded_job *derived)
{
    *derived = (loaded_job){
        .captured = capture_retain(base->captured), .finder = base->finder, .sizes = base->sizes};
    FORMAT(derived->path, "%s", base->path);
    text_append(&derived->original, source.data, source.size);
    WW_TRY(request_overlay(&derived->typed, &base->typed));
    WW_TRY(request_overlay(&derived->typed, extra));
    return interpret(derived);
}

static void free_build(loaded_job *freed)
{
    shared_memory_free(&freed->inputs);
    binding_free(freed->bound);
    freed->bound = NULL;
    for (size_t i = 0; i < MOST_LAUNCHES; i++) {
        image_free(freed->images[i]);
        freed->images[i] = NULL;
    }
}

ww_status loaded_job_use_launch(loaded_job *changed, capture *launch)
{
    free_build(changed);
    capture *former = changed->captured;
    changed->captured = capture_retain(launch);
    capture_release(former);
    text_clear(&changed->source);
    return interpret(changed);
}

static ww_status read_capture(const char *folder, const command_request *typed, loaded_job *read)
{
    WW_TRY(capture_load(folder, &read->captured));
    const char *source = typed->source_path;
    if (source) {
        FORMAT(read->path, "%s", source);
        WW_TRY(file_read(source, SOURCE_LIMIT_BYTES, &read->original));
    } else {
        FORMAT(read->path, "%s%s" CAPTURE_CUBIN, folder, string_ends(folder, "/") ? "" : "/");
        text_append(&read->original, read->captured->cubin.data, read->captured->cubin.size);
    }
    return refuse_idle_count(read, typed);
}

static ww_status read_file(const char *path, const command_request *typed, loaded_job *read)
{
    const setting *file = typed->operands;
    if (typed->source_path)
        return FAIL(WW_ERROR_ARGUMENT, "--source is for a capture, and %s is not a folder", path);
    if (string_ends(path, ".py"))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%s is a Python script, and this command takes a kernel's source\n"
                    "  copy the kernel into a .cu file, or run: warpwatch profile python3 %s",
                    path, path);
    if (setting_is_held(file))
        text_append(&read->original, file->held.data, file->held.count);
    else
        WW_TRY(file_read(path, path_is_compiled(path) ? COMPILED_LIMIT_BYTES : SOURCE_LIMIT_BYTES,
                         &read->original));
    FORMAT(read->path, "%s", string_equal(path, "-") ? "<stdin>" : path);
    return WW_OK;
}

ww_status loaded_job_read(const char *path, const command_request *typed, loaded_job *read)
{
    *read = (loaded_job){.owns_sizes = true, .sizes = calloc(1, sizeof *read->sizes)};
    if (!read->sizes)
        return FAIL_MEMORY();
    read->sizes->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    WW_TRY(request_overlay(&read->typed, typed));
    bool is_capture = !setting_is_held(typed->operands) && path_is_capture(path);
    WW_TRY(is_capture ? read_capture(path, typed, read) : read_file(path, typed, read));
    WW_TRY(interpret(read));
    return inputs_check_kept(&read->options, &read->request.source);
}

void loaded_job_free(loaded_job *freed)
{
    free_build(freed);
    if (freed->owns_sizes && freed->finder)
        freed->finder->release(freed->finder);
    if (freed->owns_sizes)
        free(freed->sizes);
    capture_release(freed->captured);
    free_options(freed);
    request_free(&freed->typed);
    text_free(&freed->original);
    text_free(&freed->source);
    *freed = (loaded_job){0};
}
