/* A build of some code, its job, and the trial of that job. */
#include "trial/job_build.h"

#include "job/addresses.h"

#include "job/import/compiled.h"

/* Smaller launches are over sooner than a second compile. */
enum { SPECIALISED_FROM_THREADS = 1 << 16, QUOTED_OUTPUT_BYTES = 2048 };

ww_status job_build_create(const compile_request *request, const job *work, job_build **created)
{
    *created = calloc(1, sizeof **created);
    if (!*created)
        return FAIL_MEMORY();
    (*created)->request = *request;
    (*created)->work = *work;
    return WW_OK;
}

void job_build_free(job_build *freed)
{
    if (!freed)
        return;
    trial_end(&freed->run);
    for (size_t i = 0; i < MOST_LAUNCHES; i++)
        image_free(freed->own_images[i]);
    free(freed);
}

static bool should_specialise(const job_build *asked, size_t launch, const device_info *device)
{
    const job_layout *layout = &asked->work.layout;
    const launch_shape *shape = &layout->launches[launch].shape;
    double threads = shape_threads(shape);
    /* Such a build has the arguments as constants, and takes arrays to be apart. */
    return device->is_host && !asked->request.source.is_host_function &&
           !layout_has_linked_arrays(layout) &&
           threads * (double)layout->iterations >= SPECIALISED_FROM_THREADS;
}

bool job_build_should_specialise(const job_build *asked, const device_info *device)
{
    for (size_t i = 0; i < asked->work.layout.launch_count; i++)
        if (should_specialise(asked, i, device))
            return true;
    return false;
}

static ww_status compile_launch(job_build *compiled, size_t launch, const device_info *device)
{
    compile_request request = compiled->request;
    if (launch > 0)
        request.source.name = compiled->work.kernel_names[launch];
    launch_constants constants = job_constants(&compiled->work, launch);
    if (should_specialise(compiled, launch, device))
        request.constants = &constants;
    kernel_image *image;
    WW_TRY(image_compile(device, &request, &image));
    image_free(compiled->own_images[launch]);
    compiled->own_images[launch] = image;
    compiled->work.images[launch] = image;
    return WW_OK;
}

ww_status job_build_compile(job_build *compiled, const device_info *device)
{
    if (path_is_compiled(compiled->request.source.path))
        return FAIL(WW_ERROR_UNSUPPORTED, "compiled code cannot be built another way");
    for (size_t i = 0; i < compiled->work.layout.launch_count; i++)
        WW_TRY(compile_launch(compiled, i, device));
    return WW_OK;
}

/* The last whole lines, which hold any failed assertion. */
static void quote_output(const text *printed)
{
    const char *start = printed->data;
    if (printed->size > QUOTED_OUTPUT_BYTES) {
        start += printed->size - QUOTED_OUTPUT_BYTES;
        start = strchr(start, '\n') ? strchr(start, '\n') + 1 : start;
    }
    set_error("%s\nits last output:\n%.*s", ww_last_error(),
              (int)strlen(start) - string_ends(start, "\n"), start);
}

ww_status job_build_start(job_build *ran, worker *runner)
{
    block_sampling sampling = {.block_limit = ran->block_limit};
    trial_end(&ran->run);
    return trial_start(runner, &ran->work, ran->block_limit ? &sampling : NULL, &ran->run);
}

ww_status job_build_run(job_build *ran, worker *runner)
{
    if (!ran->run.is_running)
        WW_TRY(job_build_start(ran, runner));
    ww_status status = trial_wait(&ran->run);
    if (status != WW_OK && ran->run.printed.size > 0)
        quote_output(&ran->run.printed);
    return status;
}

ww_status job_build_run_like(const job_build *tried, const job_build *other, job *work, trial *run)
{
    *work = tried->work;
    work->inputs = other->work.inputs;
    WW_TRY(trial_begin(other->run.runner, work, NULL, run));
    return trial_has_strays(run) ? FAIL(WW_ERROR_FAULT, "the kernel wrote out of bounds") : WW_OK;
}
