/* The runtime's records of calls, allocations, kernels, streams and queued operations. */
#pragma once

#include "base/list.h"
#include "program/include/cuda_runtime_api.h"
#include "program/module_abi.h"
#include "program/protocol.h"

/* Where the program made a call. */
typedef struct call_site {
    const char *name;           /* as in "cudaMemcpy"; "cudaLaunchKernel" for <<< >>> */
    const void *return_address; /* in the program */
    const char *file;           /* these two only for <<< >>> */
    int line;
} call_site;

typedef struct kernel_launch {
    struct program_kernel *kernel;
    unsigned grid[3], block[3];
    size_t shared_bytes;
    bool is_cooperative;
} kernel_launch;

typedef struct runtime_call {
    call_site site;
    uint64_t serial; /* from 1 */
    int64_t start_ns;
    cudaError_t error;
    bool is_sticky;       /* the error is an earlier kernel's */
    kernel_launch launch; /* that it asked for, refused or not; else its kernel is NULL */
    const struct allocation *freed_argument; /* why it failed, or NULL */
    struct runtime_call *outer;              /* the call that made this one, as a library's may */
    bool is_of_library; /* such as cuBLAS, which returns a status of its own for the error */
    char reason[256]; /* for a failure, as in "a block of 2048 threads is over the limit of 1024" */
} runtime_call;

/* The record outlasts the memory. */
typedef struct allocation {
    uint64_t number; /* from 1 */
    char *address;   /* as kernels see it */
    char *bytes;     /* the same memory, where the runtime can always reach it */
    size_t size_bytes;
    size_t pitch_bytes; /* 0 unless the program asked for rows */
    memory_kind kind;
    unsigned flags;
    const char *name; /* of a variable, managed or not; otherwise NULL */
    char *registered; /* the program's own memory, of which MEMORY_REGISTERED is a copy */
    bool is_mapped;   /* kernels have been given the address of that copy */
    call_site made;
    call_site freed; /* its name is NULL until the program has asked for that */
    bool is_released;
    bool is_texture;          /* it holds a cpu_texture, which the runtime has written */
    bool is_internal;         /* a module's data, of which the program knows only the variables */
    bool is_graphs;           /* each launch of a graph allocates it anew, so it is not released */
    struct memory_pool *pool; /* NULL unless it is stream-ordered */
} allocation;

typedef struct program_kernel {
    const host_kernel *host;
    bool is_loaded;
    kernel_reply loaded;
    int max_dynamic_shared_bytes; /* -1 until the program sets it */
    int carveout;
} program_kernel;

/* The record outlasts the stream. Its operations have the positions 1, 2, 3 and so on. */
typedef struct stream {
    uint64_t number; /* 0 is the legacy stream */
    cudaStream_t handle;
    unsigned flags;
    int priority;
    struct cudaAccessPolicyWindow window;
    uint64_t issued;   /* the position of its last operation */
    uint64_t finished; /* of the last that has run */
    uint64_t waited;   /* of the last that the program has waited for on this stream itself */

    /* The rest is the queue's own. */
    struct operation *first, *last;
    uint64_t follows_legacy; /* this stream comes after that position of the legacy one */
    int64_t clock_ns;
    bool is_unjoined;
    bool was_polled;
    struct stream_capture *capture; /* NULL unless its operations go to a graph */
} stream;

/* The moment at which the operation at a position has finished. */
typedef struct stream_point {
    stream *stream;
    uint64_t position;
} stream_point;

/* `slices` times `rows` runs of `width_bytes`. */
typedef struct memory_range {
    char *address;     /* as the program gave it */
    allocation *owner; /* NULL for pageable host memory */
    size_t width_bytes, rows, slices;
    size_t row_pitch_bytes, slice_pitch_bytes;
    bool is_read, is_written;
} memory_range;

typedef enum operation_kind {
    OPERATION_MARK, /* only keeps an order, as a wait for an event does */
    OPERATION_LAUNCH,
    OPERATION_COPY, /* ranges[0] is the target, and ranges[1] the source */
    OPERATION_FILL,
    OPERATION_HOST_FUNCTION,
    OPERATION_EVENT,
    OPERATION_ALLOCATE, /* ranges[0] is the allocation, for these two */
    OPERATION_FREE,
    OPERATION_LIBRARY /* the work of a library such as cuBLAS, done in this process */
} operation_kind;

enum { MOST_RANGES = 6 };

typedef struct operation {
    /* Whoever submits it fills in these. */
    operation_kind kind;
    /* NULL does nothing. An error is sticky. The runtime is locked, but for a host function. */
    cudaError_t (*run)(struct operation *self);
    memory_range ranges[MOST_RANGES];
    size_t range_count;
    kernel_launch launch;
    /* Plain bytes, of which the queue keeps a copy. A launch's are its parameters. */
    void *payload;
    size_t payload_bytes;
    bool is_staged;     /* a copy's source was pageable, and is now the payload */
    stream_point after; /* an event that it waits for; else zero */

    /* The queue fills in these. */
    call_site site;       /* for a graph's operation, of the call that made its node */
    uint64_t serial;      /* from 1, in the order of submission */
    uint64_t call_serial; /* of the call that submitted it */
    stream *stream;
    uint64_t position;
    /* All that it comes after in other streams, by an event or by the legacy stream's rule. */
    LIST(stream_point) waits;
    int64_t issued_ns, start_ns, end_ns; /* by ww_host_time_ns() */
    int64_t clock_ns;                    /* when it would have ended had it not been put off */
    bool is_running;
    struct operation *next;          /* in its stream */
    struct operation *older, *newer; /* among all that are queued */
} operation;

static inline memory_range range_of_bytes(const void *address, size_t size_bytes)
{
    return (memory_range){.address = (char *)address,
                          .width_bytes = size_bytes,
                          .rows = 1,
                          .slices = 1,
                          .row_pitch_bytes = size_bytes,
                          .slice_pitch_bytes = size_bytes};
}

static inline memory_range range_of_rows(const void *address, size_t pitch, size_t width,
                                         size_t height)
{
    return (memory_range){.address = (char *)address,
                          .width_bytes = width,
                          .rows = height,
                          .slices = 1,
                          .row_pitch_bytes = pitch};
}

/* From its first byte to its last. */
static inline size_t range_span_bytes(const memory_range *range)
{
    if (range->width_bytes == 0 || range->rows == 0 || range->slices == 0)
        return 0;
    return (range->slices - 1) * range->slice_pitch_bytes +
           (range->rows - 1) * range->row_pitch_bytes + range->width_bytes;
}

/* Where the runtime can read and write the range's first byte. */
static inline char *range_bytes(const memory_range *range)
{
    const allocation *owner = range->owner;
    if (!owner)
        return range->address;
    if (!owner->registered)
        return owner->bytes + (range->address - owner->address);
    size_t offset = (uintptr_t)range->address - (uintptr_t)owner->address;
    return offset < owner->size_bytes ? owner->registered + offset : range->address;
}
