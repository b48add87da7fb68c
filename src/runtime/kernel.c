/* Compiling an image, loading it as a kernel, and checking the shape of its launch. */
#include "runtime/kernel.h"

#include "source/signature/from_image.h"

#include <string.h>

void image_free(kernel_image *image)
{
    if (!image)
        return;
    text_free(&image->binary);
    text_free(&image->ptx);
    text_free(&image->notes);
    text_free(&image->report);
    free(image);
}

ww_status image_compile(const device_info *info, const compile_request *request,
                        kernel_image **image)
{
    kernel_image *compiled = calloc(1, sizeof *compiled);
    if (!compiled)
        return FAIL_MEMORY();
    compile_request aimed = *request;
    aimed.driver_version = info->driver_version;
    if (info->architecture != 0)
        aimed.architecture = info->architecture;

    ww_status status = backend_for(info)->compile(&aimed, compiled);
    if (status == WW_ERROR_COMPILE && compiled->notes.size > 0)
        set_error("%s\nnote: %.*s", ww_last_error(), (int)compiled->notes.size - 1,
                  compiled->notes.data);
    if (status == WW_OK)
        status = text_status(&compiled->binary);
    if (status == WW_OK)
        status = signature_read_table(text_span(&compiled->binary), &compiled->signature);
    /* Compiled code has lost the indices that it does not use. */
    if (status == WW_OK && compiled->ptx.size > 0) {
        kernel_traits *traits = &compiled->signature.traits;
        const char *ptx = text_string(&compiled->ptx);
        traits->indexes_threads_in_2d &= strstr(ptx, "%tid.y") || strstr(ptx, "%tid.z");
        traits->indexes_blocks_in_2d &= strstr(ptx, "%ctaid.y") || strstr(ptx, "%ctaid.z");
        /* The driver passes the grid's barrier in these registers. */
        traits->is_cooperative = strstr(ptx, "%envreg1") && strstr(ptx, "%envreg2");
    }
    compiled->signature.traits.blocks_may_communicate |= compiled->signature.traits.is_cooperative;
    if (status == WW_OK)
        *image = compiled;
    else
        image_free(compiled);
    return status;
}

ww_status kernel_load_in_place(ww_device *device, byte_span binary,
                               const kernel_signature *signature, ww_kernel *kernel)
{
    kernel->device = device;
    kernel->signature = *signature;
    return device->backend->load(device->state, binary, &kernel->signature, &kernel->function,
                                 &kernel->resources);
}

ww_status kernel_load(ww_device *device, byte_span binary, const kernel_signature *signature,
                      ww_kernel **kernel)
{
    ww_kernel *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return FAIL_MEMORY();
    ww_status status = kernel_load_in_place(device, binary, signature, loaded);
    if (status != WW_OK) {
        free(loaded);
        return status;
    }
    device_retain(device);
    *kernel = loaded;
    return WW_OK;
}

ww_status shape_check(const launch_shape *shape, const device_info *info,
                      const kernel_signature *signature, const kernel_resources *resources)
{
    for (int axis = 0; axis < 3; axis++) {
        if (shape->block[axis] < 1 || shape->block[axis] > (uint32_t)info->max_block[axis])
            return FAIL(WW_ERROR_ARGUMENT, "the block has %u threads in %c; the limit is 1 to %d",
                        shape->block[axis], "xyz"[axis], info -> max_block[axis]);
        if (shape->grid[axis] < 1 || shape->grid[axis] > (uint32_t)info->max_grid[axis])
            return FAIL(WW_ERROR_ARGUMENT, "the grid has %u blocks in %c; the limit is 1 to %d",
                        shape->grid[axis], "xyz"[axis], info -> max_grid[axis]);
    }
    int threads = (int)shape_block_threads(shape);
    if (threads > info->max_block_threads)
        return FAIL(WW_ERROR_ARGUMENT, "a block of %d threads is too large; the limit is %d",
                    threads, info->max_block_threads);
    if (signature->max_block_threads > 0 && threads > signature->max_block_threads)
        return FAIL(WW_ERROR_ARGUMENT,
                    "a block of %d threads is too large for this kernel: its __launch_bounds__ "
                    "limit it to %d",
                    threads, signature->max_block_threads);
    if (resources && resources->max_block_threads > 0 && threads > resources->max_block_threads)
        return FAIL(WW_ERROR_ARGUMENT,
                    "a block of %d threads is too large for this kernel: its %d registers a thread "
                    "or its __launch_bounds__ limit it to %d",
                    threads, resources->registers, resources->max_block_threads);
    int static_bytes = 0;
    if (resources && resources->static_shared_bytes > 0)
        static_bytes = resources->static_shared_bytes;
    if (shape->shared_bytes > (size_t)(info->max_shared_bytes - static_bytes))
        return FAIL(WW_ERROR_ARGUMENT,
                    "%zu bytes of dynamic shared memory are too many; the limit is %d",
                    shape->shared_bytes, info->max_shared_bytes - static_bytes);
    return WW_OK;
}
