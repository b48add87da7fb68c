/* Stands in for the CUDA back end in a build made without NVIDIA's headers. */
#include "backend/backend.h"

static ww_status fail_absent(void)
{
    return FAIL(WW_ERROR_DEVICE, "this warpwatch was built without CUDA's headers");
}

static ww_status count(int *device_count)
{
    *device_count = 0;
    return fail_absent();
}

static ww_status compile(const compile_request *request, kernel_image *image)
{
    (void)request;
    (void)image;
    return fail_absent();
}

const backend cuda_backend = {.kind = "cuda", .count = count, .compile = compile};
