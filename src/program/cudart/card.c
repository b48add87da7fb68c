/* The GPU that the CPU passes for, and the calls that ask about it. */
#include "program/cudart/card.h"

#include "program/cudart/allocations.h"
#include "program/cudart/call.h"

#include <stdio.h>

/* What is not here is 0: the runtime has no clusters, and shares nothing between processes. */
const struct cudaDeviceProp card = {
    .name = "warpwatch CPU (with the limits of an H100)",
    .uuid = {{'w', 'a', 'r', 'p', 'w', 'a', 't', 'c', 'h', ' ', 'C', 'P', 'U'}},
    .major = 9,
    .minor = 0,
    .multiProcessorCount = 132,
    .warpSize = 32,
    .clockRate = 1000000, /* clock() counts nanoseconds */
    .memoryClockRate = 2619000,
    .memoryBusWidth = 5120,
    .maxThreadsPerBlock = 1024,
    .maxThreadsDim = {1024, 1024, 64},
    .maxGridSize = {INT32_MAX, 65535, 65535},
    .maxThreadsPerMultiProcessor = 2048,
    .maxBlocksPerMultiProcessor = 32,
    .regsPerBlock = 65536,
    .regsPerMultiprocessor = 65536,
    .sharedMemPerBlock = 48 << 10,
    .sharedMemPerBlockOptin = CPU_MAX_SHARED_BYTES,
    .sharedMemPerMultiprocessor = 228 << 10,
    .reservedSharedMemPerBlock = 1 << 10,
    .totalConstMem = 64 << 10,
    .l2CacheSize = 50 << 20,
    .persistingL2CacheMaxSize = 32768000,
    .accessPolicyMaxWindowSize = 134217728,
    .memPitch = INT32_MAX,
    .textureAlignment = 512,
    .texturePitchAlignment = 32,
    .surfaceAlignment = 512,
    .maxTexture1D = 131072,
    .maxTexture1DMipmap = 32768,
    .maxTexture1DLinear = 268435456,
    .maxTexture2D = {131072, 65536},
    .maxTexture2DMipmap = {32768, 32768},
    .maxTexture2DLinear = {131072, 65000, 2097120},
    .maxTexture2DGather = {32768, 32768},
    .maxTexture3D = {16384, 16384, 16384},
    .maxTexture3DAlt = {8192, 8192, 32768},
    .maxTextureCubemap = 32768,
    .maxTexture1DLayered = {32768, 2048},
    .maxTexture2DLayered = {32768, 32768, 2048},
    .maxTextureCubemapLayered = {32768, 2046},
    .maxSurface1D = 32768,
    .maxSurface2D = {131072, 65536},
    .maxSurface3D = {16384, 16384, 16384},
    .maxSurface1DLayered = {32768, 2048},
    .maxSurface2DLayered = {32768, 32768, 2048},
    .maxSurfaceCubemap = 32768,
    .maxSurfaceCubemapLayered = {32768, 2046},
    .asyncEngineCount = 3,
    .singleToDoublePrecisionPerfRatio = 2,
    .deviceOverlap = 1,
    .concurrentKernels = 1,
    .canMapHostMemory = 1,
    .unifiedAddressing = 1,
    .managedMemory = 1,
    .concurrentManagedAccess = 1,
    .hostRegisterSupported = 1,
    .memoryPoolsSupported = 1,
    .streamPrioritiesSupported = 1,
    .globalL1CacheSupported = 1,
    .localL1CacheSupported = 1,
    .computePreemptionSupported = 1,
    .cooperativeLaunch = 1,
};

typedef struct attribute_row {
    enum cudaDeviceAttr attribute;
    size_t offset_bytes;
    size_t size_bytes;
} attribute_row;

#define ATTRIBUTE(name, field)                                                                     \
    {                                                                                              \
        cudaDevAttr##name, offsetof(struct cudaDeviceProp, field), sizeof card.field               \
    }

static const attribute_row attributes[] = {
    ATTRIBUTE(MaxThreadsPerBlock, maxThreadsPerBlock),
    ATTRIBUTE(MaxBlockDimX, maxThreadsDim[0]),
    ATTRIBUTE(MaxBlockDimY, maxThreadsDim[1]),
    ATTRIBUTE(MaxBlockDimZ, maxThreadsDim[2]),
    ATTRIBUTE(MaxGridDimX, maxGridSize[0]),
    ATTRIBUTE(MaxGridDimY, maxGridSize[1]),
    ATTRIBUTE(MaxGridDimZ, maxGridSize[2]),
    ATTRIBUTE(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    ATTRIBUTE(TotalConstantMemory, totalConstMem),
    ATTRIBUTE(WarpSize, warpSize),
    ATTRIBUTE(MaxPitch, memPitch),
    ATTRIBUTE(MaxRegistersPerBlock, regsPerBlock),
    ATTRIBUTE(ClockRate, clockRate),
    ATTRIBUTE(TextureAlignment, textureAlignment),
    ATTRIBUTE(GpuOverlap, deviceOverlap),
    ATTRIBUTE(MultiProcessorCount, multiProcessorCount),
    ATTRIBUTE(KernelExecTimeout, kernelExecTimeoutEnabled),
    ATTRIBUTE(Integrated, integrated),
    ATTRIBUTE(CanMapHostMemory, canMapHostMemory),
    ATTRIBUTE(ComputeMode, computeMode),
    ATTRIBUTE(MaxTexture1DWidth, maxTexture1D),
    ATTRIBUTE(MaxTexture2DWidth, maxTexture2D[0]),
    ATTRIBUTE(MaxTexture2DHeight, maxTexture2D[1]),
    ATTRIBUTE(MaxTexture3DWidth, maxTexture3D[0]),
    ATTRIBUTE(MaxTexture3DHeight, maxTexture3D[1]),
    ATTRIBUTE(MaxTexture3DDepth, maxTexture3D[2]),
    ATTRIBUTE(SurfaceAlignment, surfaceAlignment),
    ATTRIBUTE(ConcurrentKernels, concurrentKernels),
    ATTRIBUTE(EccEnabled, ECCEnabled),
    ATTRIBUTE(PciBusId, pciBusID),
    ATTRIBUTE(PciDeviceId, pciDeviceID),
    ATTRIBUTE(TccDriver, tccDriver),
    ATTRIBUTE(MemoryClockRate, memoryClockRate),
    ATTRIBUTE(GlobalMemoryBusWidth, memoryBusWidth),
    ATTRIBUTE(L2CacheSize, l2CacheSize),
    ATTRIBUTE(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    ATTRIBUTE(AsyncEngineCount, asyncEngineCount),
    ATTRIBUTE(UnifiedAddressing, unifiedAddressing),
    ATTRIBUTE(PciDomainId, pciDomainID),
    ATTRIBUTE(TexturePitchAlignment, texturePitchAlignment),
    ATTRIBUTE(ComputeCapabilityMajor, major),
    ATTRIBUTE(ComputeCapabilityMinor, minor),
    ATTRIBUTE(StreamPrioritiesSupported, streamPrioritiesSupported),
    ATTRIBUTE(GlobalL1CacheSupported, globalL1CacheSupported),
    ATTRIBUTE(LocalL1CacheSupported, localL1CacheSupported),
    ATTRIBUTE(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    ATTRIBUTE(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    ATTRIBUTE(ManagedMemory, managedMemory),
    ATTRIBUTE(IsMultiGpuBoard, isMultiGpuBoard),
    ATTRIBUTE(MultiGpuBoardGroupID, multiGpuBoardGroupID),
    ATTRIBUTE(HostNativeAtomicSupported, hostNativeAtomicSupported),
    ATTRIBUTE(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio),
    ATTRIBUTE(PageableMemoryAccess, pageableMemoryAccess),
    ATTRIBUTE(ConcurrentManagedAccess, concurrentManagedAccess),
    ATTRIBUTE(ComputePreemptionSupported, computePreemptionSupported),
    ATTRIBUTE(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    ATTRIBUTE(CooperativeLaunch, cooperativeLaunch),
    ATTRIBUTE(CooperativeMultiDeviceLaunch, cooperativeMultiDeviceLaunch),
    ATTRIBUTE(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    ATTRIBUTE(HostRegisterSupported, hostRegisterSupported),
    ATTRIBUTE(PageableMemoryAccessUsesHostPageTables, pageableMemoryAccessUsesHostPageTables),
    ATTRIBUTE(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost),
    ATTRIBUTE(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    ATTRIBUTE(MaxPersistingL2CacheSize, persistingL2CacheMaxSize),
    ATTRIBUTE(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize),
    ATTRIBUTE(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock),
    ATTRIBUTE(MemoryPoolsSupported, memoryPoolsSupported),
    ATTRIBUTE(MemoryPoolSupportedHandleTypes, memoryPoolSupportedHandleTypes),
    ATTRIBUTE(ClusterLaunch, clusterLaunch),
    ATTRIBUTE(IpcEventSupport, ipcEventSupported),
};

cudaError_t card_check_device(int device)
{
    return device == 0 ? cudaSuccess
                       : REFUSE(cudaErrorInvalidDevice,
                                "it names device %d, and there is only device 0", device);
}

static cudaError_t give(int *result, int value)
{
    CUDA_REQUIRE(result);
    *result = value;
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version)
{
    RUNTIME_QUERY(give(version, CUDART_VERSION));
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
    RUNTIME_QUERY(give(version, CUDART_VERSION));
}

cudaError_t cudaGetDeviceCount(int *count)
{
    RUNTIME_QUERY(give(count, 1));
}

cudaError_t cudaGetDevice(int *device)
{
    RUNTIME_QUERY(give(device, 0));
}

cudaError_t cudaSetDevice(int device)
{
    RUNTIME_QUERY(card_check_device(device));
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    RUNTIME_QUERY(wanted ? give(device, 0) : REFUSE(cudaErrorInvalidValue, "`wanted` is NULL"));
}

static cudaError_t get_properties(struct cudaDeviceProp *properties, int device)
{
    CUDA_REQUIRE(properties);
    CUDA_TRY(card_check_device(device));
    *properties = card;
    properties->totalGlobalMem = allocations_total_bytes();
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    RUNTIME_QUERY(get_properties(properties, device));
}

static cudaError_t get_attribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    CUDA_TRY(card_check_device(device));
    for (const attribute_row *row = attributes; row < attributes + COUNT_OF(attributes); row++) {
        const void *field = (const char *)&card + row->offset_bytes;
        if (row->attribute == attribute)
            return give(value, row->size_bytes == sizeof(int) ? *(const int *)field
                                                              : (int)*(const size_t *)field);
    }
    return REFUSE(cudaErrorInvalidValue, "%d is no attribute of the device", (int)attribute);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device)
{
    RUNTIME_QUERY(get_attribute(value, attribute, device));
}

static cudaError_t get_bus_name(char *name, int size, int device)
{
    CUDA_TRY(card_check_device(device));
    if (!name || size <= 0)
        return REFUSE(cudaErrorInvalidValue, "there is no room for the name");
    snprintf(name, (size_t)size, "%04x:%02x:%02x.0", card.pciDomainID, card.pciBusID,
             card.pciDeviceID);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *name, int size, int device)
{
    RUNTIME_QUERY(get_bus_name(name, size, device));
}

static cudaError_t get_priorities(int *least, int *greatest)
{
    if (least)
        *least = LEAST_STREAM_PRIORITY;
    if (greatest)
        *greatest = GREATEST_STREAM_PRIORITY;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    RUNTIME_CALL(get_priorities(least, greatest));
}

static cudaError_t can_access_peer(int *can, int device, int peer)
{
    CUDA_TRY(card_check_device(device));
    CUDA_TRY(card_check_device(peer));
    return give(can, 0);
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
    RUNTIME_QUERY(can_access_peer(can, device, peer));
}

static cudaError_t refuse_peer(void)
{
    return REFUSE(cudaErrorInvalidDevice, "there is only one device, so it has no peer");
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    (void)peer, (void)flags;
    RUNTIME_CALL(refuse_peer());
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    (void)peer;
    RUNTIME_CALL(refuse_peer());
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is CUDA's */
cudaError_t cudaDeviceGetP2PAttribute(int *value, enum cudaDeviceP2PAttr attribute, int device,
                                      int peer)
{
    (void)value, (void)attribute, (void)device, (void)peer;
    RUNTIME_QUERY(refuse_peer());
}
