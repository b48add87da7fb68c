/* Reading a launch's parameters and memory through the driver, from inside its callback. */
#include "profile/agent/snapshot.h"

#include "nvidia/cupti_library.h"
#include "profile/agent/state.h"

#include <string.h>
#include <unistd.h>

enum { LONGEST_WAIT_S = 30, SPINNING_NS = 1000000, PAUSE_US = 100 };

/* CUDA 12.0's header lacks the first two. */
static struct {
    CUresult (*function_parameter)(CUfunction, size_t, size_t *, size_t *);
    CUresult (*kernel_parameter)(CUfunction, size_t, size_t *, size_t *);
    __typeof__(cuFuncGetModule) *function_module;
    __typeof__(cuCtxGetDevice) *context_device;
    CUresult (*device_uuid)(CUuuid *, CUdevice);
    __typeof__(cuPointerGetAttributes) *pointer_attributes;
    __typeof__(cuMemGetAddressRange) *address_range;
    __typeof__(cuStreamQuery) *stream_query;
    __typeof__(cuStreamCreate) *stream_create;
    __typeof__(cuStreamDestroy) *stream_destroy;
    __typeof__(cuStreamSynchronize) *stream_synchronize;
    __typeof__(cuMemcpyDtoHAsync) *download;
} calls;

ww_status snapshot_start(void)
{
    library_bind_driver_function("cuFuncGetParamInfo", &calls.function_parameter);
    library_bind_driver_function("cuKernelGetParamInfo", &calls.kernel_parameter);
    library_bind_driver_function("cuFuncGetModule", &calls.function_module);
    library_bind_driver_function("cuCtxGetDevice", &calls.context_device);
    library_bind_driver_function("cuDeviceGetUuid_v2", &calls.device_uuid);
    library_bind_driver_function("cuPointerGetAttributes", &calls.pointer_attributes);
    library_bind_driver_function("cuMemGetAddressRange_v2", &calls.address_range);
    library_bind_driver_function("cuStreamQuery", &calls.stream_query);
    library_bind_driver_function("cuStreamCreate", &calls.stream_create);
    library_bind_driver_function("cuStreamDestroy_v2", &calls.stream_destroy);
    library_bind_driver_function("cuStreamSynchronize", &calls.stream_synchronize);
    library_bind_driver_function("cuMemcpyDtoHAsync_v2", &calls.download);
    if (!calls.function_parameter || !calls.kernel_parameter)
        return FAIL(WW_ERROR_UNSUPPORTED, "that needs a driver for CUDA 12.4 or later");
    return WW_OK;
}

static const char *find_obstacle(const CUlaunchConfig *configuration)
{
    for (unsigned i = 0; i < configuration->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &configuration->attrs[i];
        const CUlaunchAttributeValue *value = &attribute->value;
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && value->cooperative)
            return "it is a cooperative launch";
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
            value->clusterDim.x * value->clusterDim.y * value->clusterDim.z > 1)
            return "it is launched in clusters of blocks";
    }
    return NULL;
}

launch_call snapshot_read_call(const CUpti_CallbackData *call)
{
    launch_call asked;
    if (strstr(call->functionName, "KernelEx")) {
        const cuLaunchKernelEx_params *given = call->functionParams;
        const CUlaunchConfig *chosen = given->config;
        if (!chosen)
            return (launch_call){0};
        asked = (launch_call){given->f,
                              chosen->hStream,
                              {{chosen->gridDimX, chosen->gridDimY, chosen->gridDimZ},
                               {chosen->blockDimX, chosen->blockDimY, chosen->blockDimZ},
                               chosen->sharedMemBytes},
                              given->kernelParams,
                              given->extra,
                              find_obstacle(chosen)};
    } else {
        /* A cooperative launch has the same parameters but the last. */
        const cuLaunchKernel_params *given = call->functionParams;
        bool is_cooperative = strstr(call->functionName, "Cooperative");
        asked = (launch_call){given->f,
                              given->hStream,
                              {{given->gridDimX, given->gridDimY, given->gridDimZ},
                               {given->blockDimX, given->blockDimY, given->blockDimZ},
                               given->sharedMemBytes},
                              given->kernelParams,
                              is_cooperative ? NULL : given->extra,
                              is_cooperative ? "it is a cooperative launch" : NULL};
    }
    if (!asked.stream && string_ends(call->functionName, "_ptsz"))
        asked.stream = CU_STREAM_PER_THREAD;
    return asked;
}

ww_status snapshot_wait(CUstream stream)
{
    int64_t start_ns = agent_time_ns();
    CUresult result;
    while ((result = calls.stream_query(stream)) == CUDA_ERROR_NOT_READY) {
        int64_t waited_ns = agent_time_ns() - start_ns;
        if (waited_ns > LONGEST_WAIT_S * (int64_t)1000000000)
            return FAIL(WW_ERROR_TIMEOUT, "its stream was still busy after %d s", LONGEST_WAIT_S);
        if (waited_ns > SPINNING_NS)
            usleep(PAUSE_US);
    }
    if (result != CUDA_SUCCESS)
        return FAIL(WW_ERROR_FAULT, "it, or the work before it, failed with CUDA error %d", result);
    return WW_OK;
}

/* PyCUDA and Triton's older launchers pass all the parameters in one buffer. */
static byte_span find_buffer(void **extra)
{
    byte_span buffer = {0};
    /* NOLINTBEGIN(performance-no-int-to-ptr): the driver's constants */
    for (; extra && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            buffer.data = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            buffer.size = *(const size_t *)extra[1];
    }
    /* NOLINTEND(performance-no-int-to-ptr) */
    return buffer;
}

/* The runtime launches by a CUkernel, and most other libraries by a CUfunction. */
static ww_status read_parameters(const launch_call *asked, captured_launch *launch,
                                 CUmodule *module)
{
    size_t offset;
    size_t size;
    bool is_function = calls.function_parameter(asked->function, 0, &offset, &size) == CUDA_SUCCESS;
    if (!is_function || calls.function_module(module, asked->function) != CUDA_SUCCESS)
        *module = NULL;
    byte_span buffer = find_buffer(asked->extra);
    for (size_t i = 0; (is_function ? calls.function_parameter : calls.kernel_parameter)(
                           asked->function, i, &offset, &size) == CUDA_SUCCESS;
         i++) {
        if (i == MOST_PARAMETERS || offset + size > PARAMETER_LIMIT_BYTES)
            return FAIL(WW_ERROR_UNSUPPORTED, "it takes more than %d parameters", MOST_PARAMETERS);
        if (asked->arguments ? !asked->arguments[i] : !buffer.data || offset + size > buffer.size)
            return FAIL(WW_ERROR_ARGUMENT, "the launch gives too few arguments");
        memcpy(launch->bytes + offset,
               asked->arguments ? asked->arguments[i] : (const char *)buffer.data + offset, size);
        launch->parameters[i].offset_bytes = offset;
        launch->parameters[i].size_bytes = size;
        launch->parameter_count++;
    }
    return WW_OK;
}

/* 0 for anything that the driver does not know as memory. */
static unsigned memory_type(CUdeviceptr address)
{
    CUpointer_attribute asked = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void *answer = &type;
    return address && calls.pointer_attributes(1, &asked, &answer, address) == CUDA_SUCCESS ? type
                                                                                            : 0;
}

static ww_status add_pointer(captured_launch *launch, captured_pointer pointer, CUdeviceptr address)
{
    CUdeviceptr inside = address;
    unsigned type = memory_type(inside);
    if (address && type == 0) /* it may point just past an allocation's end */
        type = memory_type(--inside);
    CUdeviceptr base;
    size_t size_bytes;
    if (type == CU_MEMORYTYPE_HOST)
        return FAIL(WW_ERROR_UNSUPPORTED, "it works on the host's memory, whose speed a replay on "
                                          "the GPU's would not show");
    if (type == 0 || calls.address_range(&base, &size_bytes, inside) != CUDA_SUCCESS)
        return WW_OK;
    if (launch->pointer_count == MOST_PARAMETERS)
        return FAIL(WW_ERROR_UNSUPPORTED, "it takes more than %d pointers", MOST_PARAMETERS);
    while (pointer.allocation < launch->allocation_count &&
           launch->allocations[pointer.allocation].address != base)
        pointer.allocation++;
    launch->allocation_count += pointer.allocation == launch->allocation_count;
    launch->allocations[pointer.allocation].address = base;
    launch->allocations[pointer.allocation].size_bytes = size_bytes;
    pointer.offset_bytes = address - base;
    launch->pointers[launch->pointer_count++] = pointer;
    return WW_OK;
}

static size_t total_bytes(const captured_launch *launch)
{
    size_t total = 0;
    for (size_t i = 0; i < launch->allocation_count; i++)
        total += launch->allocations[i].size_bytes;
    return total;
}

static ww_status identify_device(spooled_launch *captured)
{
    CUdevice device;
    CUuuid uuid;
    if (calls.context_device(&device) != CUDA_SUCCESS ||
        calls.device_uuid(&uuid, device) != CUDA_SUCCESS)
        return FAIL(WW_ERROR_DEVICE, "the driver did not tell which GPU it ran on");
    memcpy(captured->device_uuid, uuid.bytes, UUID_BYTES);
    return WW_OK;
}

ww_status snapshot_describe(const launch_call *asked, spooled_launch *captured, CUmodule *module)
{
    captured_launch *launch = &captured->launch;
    if (asked->obstacle)
        return FAIL(WW_ERROR_UNSUPPORTED, "%s", asked->obstacle);
    WW_TRY(identify_device(captured));
    WW_TRY(read_parameters(asked, launch, module));
    for (size_t i = 0; i < launch->parameter_count; i++) {
        size_t first = launch->parameters[i].offset_bytes;
        size_t end = first + launch->parameters[i].size_bytes;
        CUdeviceptr word;
        for (size_t at = round_up(first, sizeof word); at + sizeof word <= end; at += sizeof word) {
            memcpy(&word, launch->bytes + at, sizeof word);
            WW_TRY(add_pointer(launch, (captured_pointer){i, at - first, 0, 0}, word));
        }
    }
    if (total_bytes(launch) > (size_t)agent.capture_limit_bytes)
        return FAIL(WW_ERROR_MEMORY,
                    "the allocations that it points into take %zu MiB, which is over the size "
                    "limit; --capture-limit raises that",
                    divide_up(total_bytes(launch), 1 << 20));
    return WW_OK;
}

/* On a stream of their own, so that they wait for none of the program's work. */
ww_status snapshot_copy(const captured_launch *launch, char **memory)
{
    *memory = malloc(total_bytes(launch) + 1);
    CUstream stream;
    if (!*memory || calls.stream_create(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS)
        return FAIL(WW_ERROR_MEMORY, "there was too little memory for a copy of its arrays");
    CUresult result = CUDA_SUCCESS;
    char *next = *memory;
    for (size_t i = 0; result == CUDA_SUCCESS && i < launch->allocation_count; i++) {
        size_t size_bytes = launch->allocations[i].size_bytes;
        result = calls.download(next, launch->allocations[i].address, size_bytes, stream);
        next += size_bytes;
    }
    CUresult ending = calls.stream_synchronize(stream);
    calls.stream_destroy(stream);
    if (result != CUDA_SUCCESS || ending != CUDA_SUCCESS)
        return FAIL(WW_ERROR_DEVICE, "its memory could not be read: CUDA error %d",
                    result != CUDA_SUCCESS ? result : ending);
    return WW_OK;
}
