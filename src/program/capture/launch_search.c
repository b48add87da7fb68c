/* Getting one launch, from the cache or from a run of main(). */
#include "program/capture/launch_search.h"

#include "job/import/recording.h"
#include "load/compile_and_bind.h"
#include "program/capture/kernel_names.h"
#include "runtime/device.h"
#include "source/slice/slice.h"

static bool is_kernel(const source_input *input, const char *name)
{
    source_input named = *input;
    named.name = name;
    source_slice slice;
    bool is_found = slice_reach(&named, CPU_ARCHITECTURE, &slice) == WW_OK;
    slice_free(&slice);
    return is_found;
}

/* The caller releases *made. */
static ww_status make_capture(const loaded_job *file, const launch_record *record, capture **made)
{
    WW_TRY(capture_from_recording(text_span(&record->launch), made));
    launch_origin *origin = &(*made)->main->origin;
    *origin = record->origin;
    if (origin->is_cached || is_kernel(&file->request.source, origin->kernel))
        return WW_OK;
    text overload = {0};
    kernel_name_write((*made)->launch.symbol, true, &overload);
    if (is_kernel(&file->request.source, text_string(&overload)))
        FORMAT(origin->kernel, "%s", overload.data);
    text_free(&overload);
    return WW_OK;
}

/* A kernel that needs the rest of its program, as for a lambda's type, cannot be built alone. The
 * build for the checker is the one that every command goes on to need. */
static ww_status prove_stands_alone(const loaded_job *file, capture *launch)
{
    loaded_job *trial_job = calloc(1, sizeof *trial_job);
    if (!trial_job)
        return FAIL_MEMORY();
    device_info host;
    ww_status status = device_find("cpu", &host, NULL);
    if (status == WW_OK)
        status =
            loaded_job_derive(file, text_span(&file->original), &(command_request){0}, trial_job);
    if (status == WW_OK)
        status = loaded_job_use_launch(trial_job, launch);
    trial_job->request.is_checked = true;
    if (status == WW_OK)
        status = loaded_job_build(trial_job, &host);
    loaded_job_free(trial_job);
    free(trial_job);
    const char *name = launch->main->origin.kernel;
    if (status != WW_OK && strstr(name, "{lambda"))
        return FAIL(status, "%.*s takes a lambda, whose type exists only inside the program",
                    (int)strcspn(name, "<"), name);
    if (status == WW_ERROR_COMPILE)
        return FAIL(status, "%s does not compile without the rest of the program", name);
    if (status != WW_OK)
        set_error("its launch of %s cannot stand alone: %.*s", name, FIRST_LINE(ww_last_error()));
    return status;
}

ww_status launch_search_run(command_context *context, launch_search *search, cache_use use)
{
    const launch_wish *wish = &search->wish;
    bool uses_cache = use == CACHE_USED && search->has_keys;
    if (uses_cache && launch_cache_read(wish, &search->keys, &search->record))
        return make_capture(wish->file, &search->record, &search->found);
    WW_TRY(launch_record_make(context, wish, &search->record, &search->has_run));
    WW_TRY(make_capture(wish->file, &search->record, &search->found));
    if (use == CACHE_UNUSED)
        return WW_OK;
    if (wish->line == 0)
        WW_TRY(prove_stands_alone(wish->file, search->found));
    search->record.origin = search->found->main->origin;
    if (uses_cache)
        launch_cache_write(wish, &search->keys, &search->record);
    return WW_OK;
}

/* The key covers one file. */
launch_search *launch_search_create(launch_wish wish)
{
    launch_search *search = calloc(1, sizeof *search);
    if (search) {
        search->wish = wish;
        search->has_keys = !wish.more_files && launch_keys_make(&wish, &search->keys) == WW_OK;
    }
    return search;
}

void launch_search_free(launch_search *search)
{
    if (!search)
        return;
    launch_record_free(&search->record);
    capture_release(search->found);
    free(search);
}
