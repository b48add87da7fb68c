/* Building a whole program for the commands that run one. */
#include "program/build/build.h"

#include "base/process.h"
#include "program/build/outline.h"
#include "program/build/plan.h"
#include "source/source.h"

/* The caller frees *plan, also after a failure. */
static ww_status make_plan(const program_sources *sources, build_plan *plan)
{
    *plan = (build_plan){.settings.is_checked = sources->is_checked,
                         .settings.counts_work = sources->counts_work};
    build_settings *settings = &plan->settings;
    for (const char *const *define = sources->defines; define && *define; define++)
        string_list_add(&settings->preprocessor_options, "-D%s", *define);
    for (const char *const *folder = sources->include_folders; folder && *folder; folder++)
        settings_add_include_folder(settings, *folder, false);
    host_compiler_add(&settings->host_options, "-w");
    for (const char *const *path = sources->files; path && *path; path++) {
        source_file file = {.path = *path};
        if (path == sources->files && sources->first_contents.data)
            file = (source_file){*path, sources->first_contents, .is_cuda = true};
        WW_TRY(LIST_PUSH(&plan->files, file));
    }
    return settings_find_tools(settings);
}

/* After a failure, adds an option that the program's own build must have. False if there is none.
 */
static bool add_missing_option(build_plan *plan)
{
    build_settings *settings = &plan->settings;
    if (plan->lacks_definition && plan->files.count > 1 && !settings->is_relocatable) {
        settings->is_relocatable = true;
        return true;
    }
    return strstr(ww_last_error(), "undefined reference to `omp_") &&
           !string_list_has(&settings->host_options, "-fopenmp") &&
           string_list_add(&settings->host_options, "-fopenmp");
}

ww_status program_build(const program_sources *sources, const char *executable_path)
{
    build_plan plan;
    ww_status status = make_plan(sources, &plan);
    plan.output = executable_path;
    if (status == WW_OK)
        status = plan_carry_out(&plan);
    while (status != WW_OK && add_missing_option(&plan)) {
        text_clear(&plan.notes);
        status = plan_carry_out(&plan);
    }
    if (sources->notes)
        text_add(sources->notes, text_string(&plan.notes));
    plan_free(&plan);
    return status;
}

static void add_host_tokens(outline *file, cache_key *key)
{
    FOR_EACH (const outlined_function, each, file->functions)
        if (each->declaration.body && (each->side == SIDE_KERNEL || each->side == SIDE_DEVICE))
            outline_remove(file, each->declaration.body, each->declaration.end);
    FOR_EACH (const token, word, file->slice.tokens.code)
        if (!word->replacement)
            cache_key_add(key, word->start, word->length);
}

static ww_status add_cuda_file(const build_settings *settings, const source_file *source,
                               cache_key *key)
{
    outline file;
    ww_status status = outline_make(settings, source, FOR_HOST_KEY, &file);
    if (status == WW_OK)
        add_host_tokens(&file, key);
    outline_free(&file);
    return status;
}

static ww_status add_other_file(const build_settings *settings, const source_file *source,
                                cache_key *key)
{
    if (!source_is_code(source)) {
        cache_key_add_file_identity(key, source->path);
        return WW_OK;
    }
    string_list arguments = {0};
    source_add_host_arguments(settings, source, &arguments);
    string_list_add(&arguments, "-E");
    process_result result;
    ww_status status = process_run(&arguments, (byte_span){0}, &result);
    cache_key_add(key, result.output.data, result.output.size);
    process_result_free(&result);
    string_list_free(&arguments);
    return status;
}

ww_status program_host_key(const program_sources *sources, cache_key *key)
{
    *key = (cache_key){0};
    build_plan plan;
    ww_status status = make_plan(sources, &plan);
    cache_key_add_file_identity(key, plan.settings.compiler.path);
    FOR_EACH (const source_file, source, plan.files)
        if (status == WW_OK)
            status = source_is_cuda(source) ? add_cuda_file(&plan.settings, source, key)
                                            : add_other_file(&plan.settings, source, key);
    plan_free(&plan);
    return status;
}
