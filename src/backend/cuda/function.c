/* Loading and launching kernels on a GPU, and taking in PTX or a cubin from elsewhere. */
#include "backend/cuda/function.h"

#include "backend/cuda/context.h"
#include "base/elf_image.h"
#include "source/signature/from_image.h"

#include <stdlib.h>
#include <string.h>

/* More dynamic and static shared memory than this has to be asked for. */
enum { DEFAULT_SHARED_LIMIT_BYTES = 48 << 10 };

typedef struct cuda_function {
    CUmodule module;
    CUfunction handle;
    const kernel_signature *signature;
    size_t static_shared_bytes;
    _Atomic bool has_opted_in;
} cuda_function;

static ww_status read_resources(cuda_device *device, CUfunction handle, kernel_resources *resources)
{
    const struct {
        CUfunction_attribute attribute;
        int *value;
    } wanted[] = {
        {CU_FUNC_ATTRIBUTE_NUM_REGS, &resources->registers},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, &resources->static_shared_bytes},
        {CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, &resources->local_bytes},
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &resources->max_block_threads},
    };
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        WW_TRY(CUDA_CALL(device, function_get(wanted[i].value, wanted[i].attribute, handle),
                         "read the kernel's resources"));
    return WW_OK;
}

ww_status cuda_load(void *device, byte_span binary, const kernel_signature *signature,
                    void **function, kernel_resources *resources)
{
    cuda_function *loaded = calloc(1, sizeof *loaded);
    if (!loaded)
        return FAIL_MEMORY();
    loaded->signature = signature;
    ww_status status =
        CUDA_CALL(device, module_load(&loaded->module, binary.data), "load the kernel");
    if (status == WW_OK)
        status =
            CUDA_CALL(device, module_function(&loaded->handle, loaded->module, signature->symbol),
                      "find the kernel in its image");
    if (status == WW_OK)
        status = read_resources(device, loaded->handle, resources);
    if (status != WW_OK) {
        cuda_unload(device, loaded);
        return status;
    }
    loaded->static_shared_bytes = (size_t)resources->static_shared_bytes;
    *function = loaded;
    return WW_OK;
}

void cuda_unload(void *device, void *function)
{
    cuda_function *loaded = function;
    if (loaded->module) {
        /* Launches of it may still be queued. */
        CUDA_RELEASE(device, context_synchronize());
        CUDA_RELEASE(device, module_unload(loaded->module));
    }
    free(loaded);
}

ww_status cuda_find_variable(void *device, void *function, const char *symbol, void **pointer)
{
    CUmodule module = ((cuda_function *)function)->module;
    CUdeviceptr address = 0;
    WW_TRY(CUDA_CALL(device, module_global(&address, NULL, module, symbol), "find a variable"));
    *pointer = (void *)address; /* NOLINT(performance-no-int-to-ptr): the driver's type */
    return WW_OK;
}

static ww_status allow_shared(cuda_device *device, cuda_function *loaded, size_t dynamic_bytes)
{
    if (loaded->static_shared_bytes + dynamic_bytes <= DEFAULT_SHARED_LIMIT_BYTES ||
        loaded->has_opted_in)
        return WW_OK;
    int most = device->max_shared_bytes - (int)loaded->static_shared_bytes;
    WW_TRY(CUDA_CALL(
        device, function_set(loaded->handle, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most),
        "raise the limit on shared memory"));
    loaded->has_opted_in = true;
    return WW_OK;
}

static ww_status check_cooperative(void *device, void *function, const launch_shape *shape)
{
    int blocks = 0;
    WW_TRY(cuda_resident_blocks(device, function, shape, &blocks));
    int multiprocessors = ((cuda_device *)device)->multiprocessors;
    return shape_check_cooperative(shape, (uint64_t)blocks * (uint64_t)multiprocessors, "this GPU");
}

ww_status cuda_launch(void *device, void *function, const launch_request *request)
{
    cuda_function *loaded = function;
    const launch_shape *shape = request->shape;
    WW_TRY(allow_shared(device, loaded, shape->shared_bytes));
    void *arguments[MOST_PARAMETERS];
    signature_locate_parameters(loaded->signature, request->parameters, arguments);
    CUlaunchConfig configuration = {.gridDimX = shape->grid[0],
                                    .gridDimY = shape->grid[1],
                                    .gridDimZ = shape->grid[2],
                                    .blockDimX = shape->block[0],
                                    .blockDimY = shape->block[1],
                                    .blockDimZ = shape->block[2],
                                    .sharedMemBytes = (unsigned)shape->shared_bytes,
                                    .hStream = request->stream};
    CUlaunchAttribute cooperation = {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (request->is_cooperative || loaded->signature->traits.is_cooperative) {
        WW_TRY(check_cooperative(device, function, shape));
        configuration.attrs = &cooperation;
        configuration.numAttrs = 1;
    }
    return CUDA_CALL(device, launch(&configuration, loaded->handle, arguments, NULL),
                     "launch the kernel");
}

ww_status cuda_resident_blocks(void *device, void *function, const launch_shape *shape, int *blocks)
{
    cuda_function *loaded = function;
    WW_TRY(allow_shared(device, loaded, shape->shared_bytes));
    int threads = (int)shape_block_threads(shape);
    return CUDA_CALL(device, resident_blocks(blocks, loaded->handle, threads, shape->shared_bytes),
                     "work out the occupancy");
}

static ww_status capture(void *device, void *function, const launch_request *request, int count,
                         CUgraph *captured)
{
    WW_TRY(CUDA_CALL(device, capture_begin(request->stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL),
                     "record a graph"));
    ww_status status = WW_OK;
    for (int i = 0; status == WW_OK && i < count; i++)
        status = cuda_launch(device, function, request);
    ww_status ending = CUDA_CALL(device, capture_end(request->stream, captured), "record a graph");
    return status != WW_OK ? status : ending;
}

ww_status cuda_graph_create(void *device, void *function, const launch_request *request, int count,
                            void **graph)
{
    CUstream stream = NULL;
    WW_TRY(CUDA_CALL(device, stream_create(&stream, CU_STREAM_NON_BLOCKING), "create a stream"));
    launch_request recorded = *request;
    recorded.stream = stream;
    CUgraph captured = NULL;
    CUgraphExec instance = NULL;
    ww_status status = capture(device, function, &recorded, count, &captured);
    if (status == WW_OK)
        status = CUDA_CALL(device, graph_instantiate(&instance, captured, 0), "build a graph");
    if (captured)
        CUDA_RELEASE(device, graph_destroy(captured));
    CUDA_RELEASE(device, stream_destroy(stream));
    *graph = instance;
    return status;
}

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
