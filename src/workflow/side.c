/* One side of a comparison: a build of some code, its job, and the trial of that job. */
#include "workflow/side.h"

#include <string.h>

/* Smaller launches are over sooner than a second compile. */
enum { SPECIALISED_FROM_THREADS = 1 << 16, QUOTED_OUTPUT_BYTES = 2048 };

ww_status side_create(const compile_request *request, const job *work, side **created)
{
    *created = calloc(1, sizeof **created);
    if (!*created)
        return FAIL_MEMORY();
    (*created)->request = *request;
    (*created)->work = *work;
    return WW_OK;
}

void side_free(side *freed)
{
    if (!freed)
        return;
    trial_end(&freed->run);
    image_free(freed->own_image);
    free(freed);
}

bool side_should_specialise(const side *asked, const device_info *device)
{
    const launch_shape *shape = &asked->work.layout.shape;
    return device->is_host && !asked->request.source.is_host_function &&
           !asked->work.image->signature.traits.uses_barriers &&
           (double)shape_blocks(shape) * (double)shape_block_threads(shape) >=
               SPECIALISED_FROM_THREADS;
}

ww_status side_compile(side *compiled, const device_info *device)
{
    compile_request request = compiled->request;
    launch_constants constants = job_constants(&compiled->work);
    if (side_should_specialise(compiled, device))
        request.constants = &constants;
    kernel_image *image;
    WW_TRY(image_compile(device, &request, &image));
    image_free(compiled->own_image);
    compiled->own_image = image;
    compiled->work.image = image;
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

ww_status side_run(side *ran, worker *runner)
{
    block_sampling sampling = {.block_limit = ran->block_limit};
    trial_end(&ran->run);
    ww_status status =
        trial_begin(runner, &ran->work, ran->block_limit ? &sampling : NULL, &ran->run);
    if (status != WW_OK && ran->run.printed.size > 0)
        quote_output(&ran->run.printed);
    return status;
}
