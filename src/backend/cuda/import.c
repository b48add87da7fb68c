/* Taking in PTX or a cubin that was compiled elsewhere. */
#include "backend/cuda/context.h"
#include "base/elf_image.h"

#include <string.h>

static ww_status assemble(void *device, const text *ptx, text *binary)
{
    char log[4096] = "";
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void *values[] = {log, (void *)sizeof log}; /* NOLINT(performance-no-int-to-ptr) */
    CUlinkState linker = NULL;
    WW_TRY(CUDA_CALL(device, link_create(COUNT_OF(options), options, values, &linker),
                     "start the driver's compiler"));
    void *cubin = NULL;
    size_t size = 0;
    ww_status status = CUDA_CALL(
        device, link_add(linker, CU_JIT_INPUT_PTX, ptx->data, ptx->size + 1, "PTX", 0, NULL, NULL),
        "compile the PTX");
    if (status == WW_OK)
        status = CUDA_CALL(device, link_complete(linker, &cubin, &size), "link the PTX");
    if (status == WW_OK)
        text_append(binary, cubin, size);
    else
        set_error("%s\n%s", ww_last_error(), log);
    CUDA_RELEASE(device, link_destroy(linker));
    return status;
}

static ww_status read_parameter_sizes(CUfunction handle, kernel_signature *signature)
{
    size_t offset;
    size_t size;
    for (size_t i = 0; driver.parameter_info(handle, i, &offset, &size) == CUDA_SUCCESS; i++) {
        if (i == MOST_PARAMETERS || offset + size > PARAMETER_LIMIT_BYTES)
            return FAIL(WW_ERROR_UNSUPPORTED, "%s takes more than %d parameters or %d bytes",
                        signature->name, MOST_PARAMETERS, PARAMETER_LIMIT_BYTES);
        parameter *next = &signature->parameters[signature->parameter_count++];
        *next = (parameter){.offset_bytes = offset, .size_bytes = size, .is_untyped = true};
        FORMAT(next->name, "arg%zu", i);
        signature->parameter_bytes = offset + size;
    }
    return WW_OK;
}

static ww_status ask_driver_for_signature(void *device, kernel_image *image)
{
    if (!driver.parameter_info)
        return FAIL(WW_ERROR_UNSUPPORTED, "an image from another compiler needs a driver for "
                                          "CUDA 12.4 or later, to tell its parameters");
    CUmodule module = NULL;
    CUfunction handle = NULL;
    WW_TRY(CUDA_CALL(device, module_load(&module, image->binary.data), "load the image"));
    ww_status status = CUDA_CALL(device, module_function(&handle, module, image->signature.symbol),
                                 "find the kernel in its image");
    if (status == WW_OK) {
        cuda_enter(device);
        status = read_parameter_sizes(handle, &image->signature);
        cuda_leave();
    }
    CUDA_RELEASE(device, module_unload(module));
    return status;
}

ww_status cuda_import(void *device, byte_span foreign, const char *name, kernel_image *image)
{
    if (elf_is_whole(foreign)) {
        text_append(&image->binary, foreign.data, foreign.size);
    } else {
        text_append(&image->ptx, foreign.data, foreign.size);
        if (!strstr(text_string(&image->ptx), ".version"))
            return FAIL(WW_ERROR_ARGUMENT, "the image is neither PTX nor a whole cubin");
        WW_TRY(assemble(device, &image->ptx, &image->binary));
    }
    WW_TRY(text_status(&image->binary));
    byte_span binary = text_span(&image->binary);
    string_list symbols = {0};
    elf_list_kernels(binary, &symbols);
    ww_status status = signature_choose_symbol(&symbols, name, &image->signature);
    string_list_free(&symbols);
    WW_TRY(status);
    if (signature_is_in(binary))
        return signature_read_table(binary, &image->signature);
    return ask_driver_for_signature(device, image);
}
