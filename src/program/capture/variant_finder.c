/* main()'s launch for each variant of a job, where a --set may have changed it. */
#include "program/capture/variant_finder.h"

#include "job/import/recording.h"

/* What the variants of one job share. */
typedef struct variant_finder {
    launch_finder base;
    pthread_mutex_t lock; /* one main() runs at a time */
    workflow_host host;
    loaded_job file; /* as it was read */
    capture *given;
    capture *repeated; /* of a second run of the same program; NULL until needed */
    bool has_keys;
    cache_key program_key;
} variant_finder;

static bool makes_same_launch(variant_finder *finder, const launch_search *search)
{
    const launch_origin *origin = &finder->given->main->origin;
    const char *named = finder->file.options.launch.kernel;
    if (!finder->has_keys || !search->has_keys ||
        !cache_keys_equal(finder->program_key, search->keys.program) ||
        (named && strchr(named, '<') && !string_equal(named, search->wish.kernel)))
        return false;
    launch_origin unranked = *origin;
    unranked.is_ranked = false;
    return cache_keys_equal(launch_device_key(&finder->file, &unranked),
                            launch_device_key(search->wish.file, &unranked));
}

/* Data that is seeded by the clock must not count against a variant. */
static void share_random_inputs(variant_finder *finder, command_context *context,
                                const launch_search *search)
{
    if (captures_have_same_inputs(finder->given, search->found))
        return;
    if (!finder->repeated) {
        launch_wish wish = search->wish;
        wish.file = &finder->file;
        wish.kernel = finder->given->main->origin.kernel;
        launch_search *again = launch_search_create(wish);
        if (again && launch_search_run(context, again, CACHE_UNUSED) == WW_OK)
            finder->repeated = capture_retain(again->found);
        launch_search_free(again);
    }
    if (finder->repeated)
        capture_adopt_random_inputs(search->found, finder->given, finder->repeated);
}

static ww_status find_anew(variant_finder *finder, launch_search *search, loaded_job *variant)
{
    /* The notes would repeat those of the first run. */
    command_context quiet = {.host = &finder->host};
    pthread_mutex_lock(&finder->lock);
    ww_status status = launch_search_run(&quiet, search, CACHE_USED);
    if (status == WW_OK)
        share_random_inputs(finder, &quiet, search);
    pthread_mutex_unlock(&finder->lock);
    findings_free(&quiet.findings);
    if (status != WW_OK && search->has_run)
        set_error("main() gives no launch with these values, because %s", ww_last_error());
    return status == WW_OK ? loaded_job_use_launch(variant, search->found) : status;
}

static ww_status find_for_variant(launch_finder *base, loaded_job *variant)
{
    variant_finder *finder = (variant_finder *)base;
    if (!variant->request.source.defines[0] && finder->file.source.size == variant->source.size &&
        memcmp(finder->file.source.data, variant->source.data, variant->source.size) == 0 &&
        string_equal(variant->options.launch.kernel, finder->given->main->origin.kernel))
        return WW_OK;
    /* The launch on the same line, whose template arguments may be others now. */
    const launch_origin *origin = &finder->given->main->origin;
    const char *typed = variant->typed.launch.kernel;
    char kernel[NAME_BYTES];
    if (typed && strchr(typed, '<'))
        FORMAT(kernel, "%s", variant->options.launch.kernel);
    else
        FORMAT(kernel, "%.*s", (int)strcspn(origin->kernel, "<"), origin->kernel);
    launch_search *search =
        launch_search_create((launch_wish){variant, NULL, kernel, origin->line, false});
    if (!search)
        return FAIL_MEMORY();
    ww_status status =
        makes_same_launch(finder, search) ? WW_OK : find_anew(finder, search, variant);
    launch_search_free(search);
    return status;
}

static void release_finder(launch_finder *base)
{
    variant_finder *finder = (variant_finder *)base;
    capture_release(finder->repeated);
    capture_release(finder->given);
    loaded_job_free(&finder->file);
    free(finder);
}

ww_status variant_finder_add(const command_context *context, const launch_search *search,
                             loaded_job *file)
{
    variant_finder *finder = calloc(1, sizeof *finder);
    if (!finder)
        return FAIL_MEMORY();
    finder->base = (launch_finder){find_for_variant, release_finder};
    finder->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    finder->host = *context->host;
    finder->host.progress = NULL;
    finder->given = capture_retain(search->found);
    finder->has_keys = search->has_keys;
    finder->program_key = search->keys.program;
    file->finder = &finder->base;
    return loaded_job_derive(file, text_span(&file->original), &(command_request){0},
                             &finder->file);
}
