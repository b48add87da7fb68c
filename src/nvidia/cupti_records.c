/* The one decoder of CUPTI's activity records. It reads CUDA 12.0's structs: later versions only
 * add fields at their ends. */
#include "nvidia/cupti_records.h"

#include "nvidia/cupti_library.h"

#include <string.h>

/* The fields that all records of work on a GPU have. */
#define WORK_FIELDS(record)                                                                        \
    .start_ns = (record)->start, .end_ns = (record)->end, .correlation = (record)->correlationId,  \
    .device = (record)->deviceId, .context = (record)->contextId, .stream = (record)->streamId,    \
    .graph = (record)->graphId

static activity decode_kernel(const CUpti_ActivityKernel9 *record)
{
    return (activity){.kind = ACTIVITY_KERNEL,
                      .name = record->name ? record->name : "",
                      WORK_FIELDS(record),
                      .kernel = {{record->gridX, record->gridY, record->gridZ},
                                 {record->blockX, record->blockY, record->blockZ},
                                 record->registersPerThread,
                                 record->staticSharedMemory,
                                 record->dynamicSharedMemory}};
}

static activity decode_copy(const CUpti_ActivityMemcpy5 *record)
{
    return (activity){.kind = ACTIVITY_COPY,
                      WORK_FIELDS(record),
                      .copy = {.bytes = record->bytes,
                               .direction = record->copyKind,
                               .source_memory = record->srcKind,
                               .target_memory = record->dstKind}};
}

static activity decode_peer_copy(const CUpti_ActivityMemcpyPtoP4 *record)
{
    return (activity){.kind = ACTIVITY_COPY,
                      WORK_FIELDS(record),
                      .copy = {record->bytes, record->copyKind, record->srcKind, record->dstKind,
                               true, record->srcDeviceId, record->srcContextId, record->dstDeviceId,
                               record->dstContextId}};
}

static activity decode_fill(const CUpti_ActivityMemset4 *record)
{
    return (activity){.kind = ACTIVITY_FILL,
                      WORK_FIELDS(record),
                      .copy = {.bytes = record->bytes, .target_memory = record->memoryKind}};
}

static activity decode_call(const CUpti_ActivityAPI *record)
{
    return (activity){.kind = ACTIVITY_CALL,
                      .start_ns = record->start,
                      .end_ns = record->end,
                      .correlation = record->correlationId,
                      .call = {record->kind == CUPTI_ACTIVITY_KIND_RUNTIME, record->cbid,
                               record->threadId, record->returnValue}};
}

static activity decode_device(const CUpti_ActivityDevice4 *record)
{
    activity device = {.kind = ACTIVITY_DEVICE,
                       .name = record->name ? record->name : "",
                       .device = record->id,
                       .multiprocessors = record->numMultiprocessors,
                       .architecture =
                           10 * record->computeCapabilityMajor + record->computeCapabilityMinor};
    memcpy(device.uuid, record->isMigEnabled ? &record->migUuid : &record->uuid,
           sizeof device.uuid);
    return device;
}

static bool decode_overhead(const CUpti_ActivityOverhead *record, activity *decoded)
{
    /* CUDA 12.0's header has no names for these. */
    enum { MODULE_LOADING = 4 << 16, FUNCTION_LOADING = 5 << 16 };
    *decoded = (activity){.start_ns = record->start, .end_ns = record->end};
    switch ((unsigned)record->overheadKind) {
    case CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER:
    case MODULE_LOADING:
    case FUNCTION_LOADING:
        decoded->kind = ACTIVITY_LOADING;
        return true;
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_INSTRUMENTATION:
    case CUPTI_ACTIVITY_OVERHEAD_CUPTI_RESOURCE:
        decoded->kind = ACTIVITY_OVERHEAD;
        return true;
    default:
        return false;
    }
}

static bool decode(const CUpti_Activity *record, activity *decoded)
{
    const void *fields = record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_KERNEL:
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        *decoded = decode_kernel(fields);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        *decoded = decode_copy(fields);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        *decoded = decode_peer_copy(fields);
        return true;
    case CUPTI_ACTIVITY_KIND_MEMSET:
        *decoded = decode_fill(fields);
        return true;
    case CUPTI_ACTIVITY_KIND_DRIVER:
    case CUPTI_ACTIVITY_KIND_RUNTIME:
        *decoded = decode_call(fields);
        return true;
    case CUPTI_ACTIVITY_KIND_DEVICE:
        *decoded = decode_device(fields);
        return true;
    case CUPTI_ACTIVITY_KIND_OVERHEAD:
        return decode_overhead(fields, decoded);
    default:
        return false;
    }
}

void cupti_decode(uint8_t *buffer, size_t used_bytes, void (*visit)(const activity *record))
{
    CUpti_Activity *record = NULL;
    activity decoded;
    while (cupti.cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS)
        if (decode(record, &decoded))
            visit(&decoded);
}
