/* Giving a file the launch that its own main() makes. */
#include "program/capture/main_launch.h"

#include "base/process.h"
#include "job/bind/overrides.h"
#include "job/bind/space.h"
#include "program/capture/kernel_names.h"
#include "program/capture/variant_finder.h"
#include "program/run/main_choice.h"
#include "program/run/run.h"
#include "runtime/device.h"
#include "source/slice/kernels.h"
#include "source/slice/slice.h"

#define TEXTURE_TYPES "cudaTextureObject_t cudaSurfaceObject_t"

static ww_status add_tried_values(const command_request *options, command_request *sets)
{
    space tried = {0};
    ww_status status = WW_OK;
    /* A bad --try is for `tune` to report. */
    if (options->tried && space_read(options, options->tried, &tried) == WW_OK)
        status = space_add_settings(&tried, 0, sets);
    space_free(&tried);
    return status;
}

/* The file under the words that decide whether main() is used. Among them are the tried names,
 * since a parameter that is tried is one that the user gives. The caller frees *probe, also on
 * failure. */
static ww_status derive_probe(const loaded_job *file, loaded_job *probe)
{
    command_request all = {0};
    command_request words = {0};
    ww_status status = request_overlay(&all, &file->typed);
    if (status == WW_OK)
        status = add_tried_values(&file->options, &all);
    FOR_EACH (const setting, each, all)
        if (status == WW_OK && !setting_sets_shape(each))
            status = request_add_setting(&words, each);
    loaded_job *bare = calloc(1, sizeof *bare);
    if (status == WW_OK && bare) {
        FORMAT(bare->path, "%s", file->path);
        status = loaded_job_derive(bare, text_span(&file->original), &words, probe);
    }
    free(bare);
    request_free(&words);
    request_free(&all);
    return bare ? status : FAIL_MEMORY();
}

/* Calls main_choose(), or with no context looks for a word that describes a launch. */
static ww_status examine_words(command_context *context, const loaded_job *file,
                               const setting *more_files, bool *answer)
{
    loaded_job *probe = calloc(1, sizeof *probe);
    if (!probe)
        return FAIL_MEMORY();
    bool needs_probe = !file->captured && (file->typed.sets || file->options.tried);
    const loaded_job *judged = needs_probe && derive_probe(file, probe) == WW_OK ? probe : file;
    ww_status status = WW_OK;
    if (context)
        status = main_choose(context, judged, more_files, answer);
    else
        *answer = judged->options.skips_main || main_find_launch_word(&judged->options);
    loaded_job_free(probe);
    free(probe);
    return status;
}

ww_status main_launch_is_wanted(command_context *context, const loaded_job *file,
                                const setting *more_files, bool *is_wanted)
{
    return examine_words(context, file, more_files, is_wanted);
}

ww_status main_launch_is_described(const loaded_job *file, bool *is_described)
{
    return examine_words(NULL, file, NULL, is_described);
}

/* Sets whether several kernels may fit. It fails if none can, so that nothing is built in vain. */
static ww_status survey_kernels(launch_wish *wish, bool *names_textures)
{
    source_slice slice;
    ww_status status = slice_read(&wish->file->request.source, CPU_ARCHITECTURE, &slice);
    char bare[NAME_BYTES];
    FORMAT(bare, "%.*s", (int)strcspn(wish->kernel, "<("), wish->kernel);
    size_t count = 0;
    FOR_EACH (const item, each, slice.items.items) {
        char name[NAME_BYTES];
        if (!item_defines_entry(each, false))
            continue;
        item_qualified_name(&slice.items, each, name);
        if (kernel_name_fits(bare, name))
            count += item_template_opening(each) && !strchr(wish->kernel, '<') ? 2 : 1;
    }
    const token_array *code = &slice.tokens.code;
    *names_textures = tokens_contain(code->items, code->items + code->count, TEXTURE_TYPES);
    slice_free(&slice);
    wish->is_ambiguous = count > 1 && !strchr(wish->kernel, '(');
    if (status == WW_OK && count == 0)
        return FAIL(WW_ERROR_ARGUMENT, "the file has no such kernel");
    return status;
}

/* A recipe for one of several kernels applies only now that the kernel is known. */
static ww_status check_recipe_leaves_launch(const loaded_job *file, const char *kernel)
{
    command_request recipe = {0};
    ww_status status = capture_recipe_merge(file->path, text_span(&file->original), kernel,
                                            &(command_request){0}, &recipe);
    bool has_own_flags = recipe.defines || recipe.sets || recipe.include_folders;
    bool had_flags = file->options.defines || file->options.sets || file->options.include_folders;
    if (status == WW_OK && !file->options.launch.kernel &&
        (recipe.skips_main || main_find_launch_word(&recipe) || (has_own_flags && !had_flags)))
        status = FAIL(WW_ERROR_ARGUMENT, "%s does most work, and has a recipe of its own", kernel);
    request_free(&recipe);
    return status;
}

/* A texture of the CPU's runtime is no handle that a GPU knows. */
static ww_status check_device_can_repeat(const loaded_job *file, const capture *launch)
{
    source_input input = file->request.source;
    input.name = launch->main->origin.kernel;
    source_slice slice;
    bool uses_textures =
        slice_reach(&input, CPU_ARCHITECTURE, &slice) == WW_OK && slice_find(&slice, TEXTURE_TYPES);
    slice_free(&slice);
    device_info device;
    if (uses_textures && device_find(file->options.device, &device, NULL) == WW_OK &&
        !device.is_host)
        return FAIL(WW_ERROR_UNSUPPORTED,
                    "its textures cannot be moved to a GPU; try --device cpu");
    return WW_OK;
}

static ww_status find_launch(command_context *context, launch_search *search, bool names_textures)
{
    const loaded_job *file = search->wish.file;
    WW_TRY(launch_search_run(context, search, CACHE_USED));
    search->has_run = true;
    WW_TRY(check_recipe_leaves_launch(file, search->found->main->origin.kernel));
    return names_textures ? check_device_can_repeat(file, search->found) : WW_OK;
}

bool main_launch_file_has_kernel(const loaded_job *file)
{
    launch_wish wish = {.file = file, .kernel = file->options.launch.kernel};
    return survey_kernels(&wish, &(bool){false}) == WW_OK;
}

ww_status main_launch_take(command_context *context, loaded_job *file, const setting *more_files)
{
    bool is_wanted;
    WW_TRY(main_launch_is_wanted(context, file, more_files, &is_wanted));
    const char *kernel = file->options.launch.kernel;
    launch_wish wish = {file, more_files, kernel ? kernel : "", 0, false};
    bool names_textures;
    /* What is wrong with the file or the name is for the next step to report. */
    if (!is_wanted || survey_kernels(&wish, &names_textures) != WW_OK)
        return WW_OK;
    launch_search *search = launch_search_create(wish);
    if (!search)
        return FAIL_MEMORY();
    const string_list *notes = &context->findings.notes;
    size_t earlier_count = notes->count;
    ww_status status = find_launch(context, search, names_textures);
    if (status != WW_OK && !search->has_run)
        program_note_unbuilt(context);
    else if (status != WW_OK)
        findings_note(&context->findings, "main() gave no usable launch, because %s",
                      ww_last_error());
    bool is_found = status == WW_OK;
    /* The cause may be in an earlier note, as when the program lacks its input. */
    if (!is_found && context->missed_launch.size == 0)
        for (size_t i = notes->count; i > earlier_count; i--)
            text_join(&context->missed_launch, "\n  ", notes->items[i - 1]);
    if (is_found && search->found->main->origin.is_partial)
        findings_note(&context->findings,
                      "main() was stopped early, so a later launch may do more work");
    status = is_found ? variant_finder_add(context, search, file) : process_check_not_stopped();
    if (is_found && status == WW_OK)
        status = loaded_job_use_launch(file, search->found);
    launch_search_free(search);
    return status;
}
