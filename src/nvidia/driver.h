/* The CUDA driver, loaded at run time. */
#pragma once

#include "nvidia/library.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* cuda.h renames calls to their newest versions, which older drivers lack. So each is asked for by
 * the exported symbol that CUDA 12.0 has, with the type of that version.
 * X(field, symbol, type) */
#define DRIVER_FUNCTIONS(X)                                                                        \
    X(init, "cuInit", PFN_cuInit_v2000)                                                            \
    X(driver_version, "cuDriverGetVersion", PFN_cuDriverGetVersion_v2020)                          \
    X(error_name, "cuGetErrorName", PFN_cuGetErrorName_v6000)                                      \
    X(error_string, "cuGetErrorString", PFN_cuGetErrorString_v6000)                                \
    X(device_count, "cuDeviceGetCount", PFN_cuDeviceGetCount_v2000)                                \
    X(device_get, "cuDeviceGet", PFN_cuDeviceGet_v2000)                                            \
    X(device_name, "cuDeviceGetName", PFN_cuDeviceGetName_v2000)                                   \
    X(device_uuid, "cuDeviceGetUuid_v2", PFN_cuDeviceGetUuid_v11040)                               \
    X(device_attribute, "cuDeviceGetAttribute", PFN_cuDeviceGetAttribute_v2000)                    \
    X(device_memory, "cuDeviceTotalMem_v2", PFN_cuDeviceTotalMem_v3020)                            \
    X(context_retain, "cuDevicePrimaryCtxRetain", PFN_cuDevicePrimaryCtxRetain_v7000)              \
    X(context_release, "cuDevicePrimaryCtxRelease_v2", PFN_cuDevicePrimaryCtxRelease_v11000)       \
    X(context_get, "cuCtxGetCurrent", PFN_cuCtxGetCurrent_v4000)                                   \
    X(context_set, "cuCtxSetCurrent", PFN_cuCtxSetCurrent_v4000)                                   \
    X(context_synchronize, "cuCtxSynchronize", PFN_cuCtxSynchronize_v2000)                         \
    X(memory_info, "cuMemGetInfo_v2", PFN_cuMemGetInfo_v3020)                                      \
    X(allocate, "cuMemAlloc_v2", PFN_cuMemAlloc_v3020)                                             \
    X(release, "cuMemFree_v2", PFN_cuMemFree_v3020)                                                \
    X(allocate_host, "cuMemHostAlloc", PFN_cuMemHostAlloc_v2020)                                   \
    X(release_host, "cuMemFreeHost", PFN_cuMemFreeHost_v2000)                                      \
    X(copy, "cuMemcpyAsync", PFN_cuMemcpyAsync_v4000)                                              \
    X(download, "cuMemcpyDtoH_v2", PFN_cuMemcpyDtoH_v3020)                                         \
    X(set_bytes, "cuMemsetD8Async", PFN_cuMemsetD8Async_v3020)                                     \
    X(pointer_attributes, "cuPointerGetAttributes", PFN_cuPointerGetAttributes_v7000)              \
    X(stream_wait_event, "cuStreamWaitEvent", PFN_cuStreamWaitEvent_v3020)                         \
    X(event_query, "cuEventQuery", PFN_cuEventQuery_v2000)                                         \
    X(module_load, "cuModuleLoadData", PFN_cuModuleLoadData_v2000)                                 \
    X(module_unload, "cuModuleUnload", PFN_cuModuleUnload_v2000)                                   \
    X(module_function, "cuModuleGetFunction", PFN_cuModuleGetFunction_v2000)                       \
    X(module_global, "cuModuleGetGlobal_v2", PFN_cuModuleGetGlobal_v3020)                          \
    X(link_create, "cuLinkCreate_v2", PFN_cuLinkCreate_v6050)                                      \
    X(link_add, "cuLinkAddData_v2", PFN_cuLinkAddData_v6050)                                       \
    X(link_complete, "cuLinkComplete", PFN_cuLinkComplete_v5050)                                   \
    X(link_destroy, "cuLinkDestroy", PFN_cuLinkDestroy_v5050)                                      \
    X(function_get, "cuFuncGetAttribute", PFN_cuFuncGetAttribute_v2020)                            \
    X(function_set, "cuFuncSetAttribute", PFN_cuFuncSetAttribute_v9000)                            \
    X(resident_blocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor",                              \
      PFN_cuOccupancyMaxActiveBlocksPerMultiprocessor_v6050)                                       \
    X(launch, "cuLaunchKernelEx", PFN_cuLaunchKernelEx_v11060)                                     \
    X(stream_create, "cuStreamCreate", PFN_cuStreamCreate_v2000)                                   \
    X(stream_destroy, "cuStreamDestroy_v2", PFN_cuStreamDestroy_v4000)                             \
    X(stream_synchronize, "cuStreamSynchronize", PFN_cuStreamSynchronize_v2000)                    \
    X(capture_begin, "cuStreamBeginCapture_v2", PFN_cuStreamBeginCapture_v10010)                   \
    X(capture_end, "cuStreamEndCapture", PFN_cuStreamEndCapture_v10000)                            \
    X(graph_instantiate, "cuGraphInstantiateWithFlags", PFN_cuGraphInstantiateWithFlags_v11040)    \
    X(graph_launch, "cuGraphLaunch", PFN_cuGraphLaunch_v10000)                                     \
    X(graph_destroy, "cuGraphDestroy", PFN_cuGraphDestroy_v10000)                                  \
    X(graph_instance_destroy, "cuGraphExecDestroy", PFN_cuGraphExecDestroy_v10000)                 \
    X(event_create, "cuEventCreate", PFN_cuEventCreate_v2000)                                      \
    X(event_destroy, "cuEventDestroy_v2", PFN_cuEventDestroy_v4000)                                \
    X(event_record, "cuEventRecord", PFN_cuEventRecord_v2000)                                      \
    X(event_synchronize, "cuEventSynchronize", PFN_cuEventSynchronize_v2000)                       \
    X(event_elapsed, "cuEventElapsedTime", event_elapsed_function)

/* Not every release of the headers has a type for these two. */
typedef CUresult (*event_elapsed_function)(float *milliseconds, CUevent start, CUevent end);
typedef CUresult (*parameter_info_function)(CUfunction function, size_t index, size_t *offset,
                                            size_t *size);

typedef struct driver_table {
#define DECLARE_FIELD(field, symbol, type) type field;
    DRIVER_FUNCTIONS(DECLARE_FIELD)
#undef DECLARE_FIELD
    parameter_info_function parameter_info; /* NULL before CUDA 12.4 */
    int version;                            /* 13000 for CUDA 13.0 */
} driver_table;

/* Filled once, by the first driver_load(). */
extern driver_table driver;
extern library_report driver_library;

ww_status driver_load(void);

/* Turns the driver's answer into a status and a message. `action` completes "cannot ...". */
ww_status driver_check(CUresult result, const char *action);
