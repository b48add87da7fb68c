/* Compiling and launching the kernels of probes.cuh. */
#include "measure/probe.h"

#include <embedded.h>

ww_status probe_load(ww_device *device, const char *name, ww_kernel **kernel)
{
    char full_name[NAME_BYTES];
    FORMAT(full_name, "ww_probe_%s", name);
    compile_request request = {.source = {.path = "probes.cuh",
                                          .contents = string_span(embedded_probes),
                                          .name = full_name,
                                          .is_as_is = true}};
    kernel_image *image;
    WW_TRY(image_compile(&device->info, &request, &image));
    ww_status status = kernel_load(device, text_span(&image->binary), &image->signature, kernel);
    image_free(image);
    return status;
}

ww_status probe_launch(ww_kernel *kernel, size_t threads, ww_stream *stream,
                       const ww_argument *arguments, size_t argument_count)
{
    ww_launch_options options = {.size = sizeof options, .threads = threads, .stream = stream};
    options.block[0] = threads == 1 ? 1 : DEFAULT_BLOCK_THREADS;
    return ww_kernel_launch(kernel, &options, arguments, argument_count);
}

ww_status probe_create_buffer(ww_device *device, size_t size_bytes, const char *writer,
                              ww_array **buffer)
{
    size_bytes = round_up(size_bytes, PROBE_BLOCK_BYTES);
    ww_kernel *kernel;
    WW_TRY(probe_load(device, writer, &kernel));
    ww_status status = ww_array_create(device, WW_TYPE_BYTES, size_bytes, buffer);
    if (status == WW_OK) {
        ww_argument argument = ww_argument_array(*buffer);
        status = probe_launch(kernel, size_bytes / PROBE_THREAD_BYTES, NULL, &argument, 1);
    }
    ww_kernel_free(kernel);
    return status;
}
