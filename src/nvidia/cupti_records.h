/* The one decoder of CUPTI's activity records. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum activity_kind {
    ACTIVITY_KERNEL,
    ACTIVITY_COPY,
    ACTIVITY_FILL,
    ACTIVITY_CALL,
    ACTIVITY_DEVICE,
    ACTIVITY_LOADING, /* the driver loads or compiles code within some other call */
    ACTIVITY_OVERHEAD /* CUPTI holds up a thread of the program */
} activity_kind;

/* What a kind has no use for is zero. So are the times of work that had not ended. */
typedef struct activity {
    activity_kind kind;
    const char *name; /* of a kernel or a device */
    uint64_t start_ns;
    uint64_t end_ns;
    uint32_t correlation; /* shared by a call and the work that it asked for */
    uint32_t device;
    uint32_t context;
    uint32_t stream;
    uint32_t graph;
    unsigned char uuid[16]; /* of a device, as are the next two */
    uint32_t multiprocessors;
    uint32_t architecture;
    struct {
        int32_t grid[3];
        int32_t block[3];
        int32_t registers;
        int32_t static_shared_bytes;
        int32_t dynamic_shared_bytes;
    } kernel;
    struct {
        uint64_t bytes;
        unsigned direction; /* these three are CUPTI's numbers */
        unsigned source_memory;
        unsigned target_memory;
        bool is_between_devices;
        uint32_t source_device;
        uint32_t source_context;
        uint32_t target_device;
        uint32_t target_context;
    } copy;
    struct {
        bool is_runtime;
        uint32_t function;
        uint32_t thread;
        uint32_t result;
    } call;
} activity;

static inline bool activity_times_are_valid(uint64_t start_ns, uint64_t end_ns)
{
    return start_ns > 0 && end_ns >= start_ns;
}

/* Calls `visit` for each record in the buffer that is of one of these kinds. */
void cupti_decode(uint8_t *buffer, size_t used_bytes, void (*visit)(const activity *record));
