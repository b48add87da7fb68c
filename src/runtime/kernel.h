/* Compiling an image, loading it as a kernel, and launching that. */
#pragma once

#include "runtime/device.h"

/* Compiles for a device, which need not be open. The caller frees *image. */
ww_status image_compile(const device_info *info, const compile_request *request,
                        kernel_image **image);
void image_free(kernel_image *image);

/* The caller frees *kernel. */
ww_status kernel_load(ww_device *device, byte_span binary, const kernel_signature *signature,
                      ww_kernel **kernel);

/* The same, into memory that is zeroed and for a kernel that does not keep its device alive. */
ww_status kernel_load_in_place(ww_device *device, byte_span binary,
                               const kernel_signature *signature, ww_kernel *kernel);

/* Checks a shape against a device's limits and, unless `resources` is NULL, a kernel's. */
ww_status shape_check(const launch_shape *shape, const device_info *info,
                      const kernel_signature *signature, const kernel_resources *resources);

/* Launches with parameters that are already packed. */
static inline ww_status kernel_launch(ww_kernel *kernel, const launch_request *request)
{
    ww_device *device = kernel->device;
    WW_TRY(shape_check(request->shape, &device->info, &kernel->signature, &kernel->resources));
    return device->backend->launch(device->state, kernel->function, request);
}
