/* The seam between warpwatch and a kind of device. Arguments are checked above it. */
#pragma once

#include "source/signature/signature.h"

enum { WARP_THREADS = 32, DEFAULT_BLOCK_THREADS = 256 };

enum { FENCE_BYTES = 64 << 20 };

/* Plain data. */
typedef struct device_info {
    char kind[8];
    int index;
    char name[128];
    char identity[128]; /* tells this very device from others */
    bool is_host;       /* kernels run on the host's cores, and calls return when they are done */
    int architecture;
    int driver_version;
    int multiprocessors;
    int multiprocessor_threads; /* resident at once; 0 where occupancy has no meaning */
    int clock_khz;              /* 0 if unknown */
    int max_block_threads;
    int max_block[3];
    int max_grid[3];
    int max_shared_bytes;
    size_t cache_bytes;
    size_t memory_bytes;
} device_info;

typedef struct launch_shape {
    uint32_t grid[3];
    uint32_t block[3];
    size_t shared_bytes;
} launch_shape;

static inline uint64_t shape_blocks(const launch_shape *shape)
{
    return (uint64_t)shape->grid[0] * shape->grid[1] * shape->grid[2];
}

static inline uint64_t shape_block_threads(const launch_shape *shape)
{
    return (uint64_t)shape->block[0] * shape->block[1] * shape->block[2];
}

/* The largest grid has more than 64 bits can count. */
static inline double shape_threads(const launch_shape *shape)
{
    return (double)shape_blocks(shape) * (double)shape_block_threads(shape);
}

/* Along x, for a launch that names no block. */
static inline uint32_t default_block_threads(const kernel_signature *signature)
{
    int limit = signature->max_block_threads;
    return limit > 0 && limit < DEFAULT_BLOCK_THREADS ? (uint32_t)limit : DEFAULT_BLOCK_THREADS;
}

/* For a cooperative launch, on a device that holds `most_blocks` of this shape at once. */
static inline ww_status shape_check_cooperative(const launch_shape *shape, uint64_t most_blocks,
                                                const char *holder)
{
    if (shape_blocks(shape) <= most_blocks)
        return WW_OK;
    return FAIL(WW_ERROR_ARGUMENT,
                "the kernel waits for its whole grid, so its %llu blocks must all run at once, but "
                "%s holds only %llu of them\n  give a smaller grid, and let each thread loop over "
                "the data",
                (unsigned long long)shape_blocks(shape), holder, (unsigned long long)most_blocks);
}

/* The one launch that an image will be used for. A back end may build these values in. */
typedef struct launch_constants {
    launch_shape shape;
    const kernel_signature *signature;
    const unsigned char *parameters;
    bool arrays_are_distinct;
} launch_constants;

/* Everything is borrowed. */
typedef struct compile_request {
    source_input source;
    const char *const *nvrtc_options;
    int architecture;   /* on the CPU, the GPU to pass for; 0 for none in particular */
    int driver_version; /* 0 with no driver */
    bool fast_math;
    bool is_unfused;      /* never fuse a multiply and an add */
    bool has_fast_clock;  /* clock() runs at another rate; for hosts only */
    bool is_checked;      /* for the checker, which sees each access; for hosts only */
    bool guards_division; /* a division that would trap fails the launch; for hosts only */
    bool has_textures;    /* its launches come with texture objects; for hosts only */
    const launch_constants *constants;
} compile_request;

/* Zeroed is empty. */
typedef struct kernel_image {
    kernel_signature signature;
    text binary;
    text ptx;    /* empty on the CPU */
    text notes;  /* the front end's remarks, a line each */
    text report; /* the assembler's, on registers and spills; empty on the CPU */
    cache_key headers_key;
    bool was_cached;
} kernel_image;

/* -1 stands for unknown. */
typedef struct kernel_resources {
    int registers;
    int static_shared_bytes;
    int local_bytes;
    int max_block_threads;
} kernel_resources;

/* Runs part of a grid. The blocks go in a fixed order that starts with both ends and then spreads
 * evenly, so the same `block_limit` always picks the same ones. */
typedef struct block_sampling {
    uint64_t block_limit; /* 0 for none */
    int64_t budget_ns;    /* 0 for none */
    uint64_t blocks_run;  /* set by the launch */
} block_sampling;

enum { UNDEFINED_BYTES = 1024 };

typedef struct launch_request {
    const launch_shape *shape;
    const unsigned char *parameters; /* packed as the signature says */
    void *stream;
    block_sampling *sampling; /* NULL for all blocks; for hosts only */
    /* A string of UNDEFINED_BYTES. If it is empty, a host describes there the first conversion or
     * shift whose value may not be a GPU's, as it happens. With NULL, such a launch fails. */
    char *undefined;
    /* For hosts only. Unless this is NULL, an access to memory that is not there fails the launch
     * instead of ending the process, and its address, where known, is stored here. */
    const void **fault_address;
    bool is_cooperative; /* even if the kernel's traits do not ask for it */
} launch_request;

/* `device` is what open() made. Streams are NULL for the default one. Entries marked optional are
 * NULL where the device has no such thing. */
typedef struct backend {
    const char *kind;

    /* These need no open device. */
    ww_status (*count)(int *device_count);
    ww_status (*describe)(int index, device_info *info);
    ww_status (*compile)(const compile_request *request, kernel_image *image);

    ww_status (*open)(const device_info *info, void **device);
    void (*close)(void *device);
    void (*after_fork)(void *device); /* Optional: runs in the child. */

    ww_status (*free_memory)(void *device, size_t *size_bytes);
    ww_status (*allocate)(void *device, size_t size_bytes, void **pointer);
    void (*release)(void *device, void *pointer, size_t size_bytes);
    /* Optional, both: whole pages that the host can use, with FENCE_BYTES on each side where any
     * access faults. */
    ww_status (*allocate_fenced)(void *device, size_t size_bytes, void **pointer);
    void (*release_fenced)(void *device, void *pointer, size_t size_bytes);
    ww_status (*allocate_pinned)(void *device, size_t size_bytes, void **pointer);
    void (*release_pinned)(void *device, void *pointer);
    /* Queues a copy in any direction. */
    ww_status (*copy)(void *device, void *target, const void *source, size_t size_bytes,
                      void *stream);
    /* On the default stream. */
    ww_status (*set_bytes)(void *device, void *target, unsigned char value, size_t size_bytes);
    /* Optional: whether the device's copies of this memory would have to be staged. */
    bool (*is_pageable)(void *device, const void *memory);
    /* With is_pageable: copies to such memory on the default stream, and waits. */
    ww_status (*download)(void *device, void *target, const void *source, size_t size_bytes);

    /* Optional: turns PTX or a cubin from elsewhere into an image. */
    ww_status (*import)(void *device, byte_span foreign, const char *name, kernel_image *image);
    /* `signature` must outlive *function. */
    ww_status (*load)(void *device, byte_span binary, const kernel_signature *signature,
                      void **function, kernel_resources *resources);
    void (*unload)(void *device, void *function);
    ww_status (*find_variable)(void *device, void *function, const char *symbol, void **pointer);
    ww_status (*launch)(void *device, void *function, const launch_request *request);
    /* Optional: the blocks that one multiprocessor holds at once. */
    ww_status (*resident_blocks)(void *device, void *function, const launch_shape *shape,
                                 int *blocks);

    ww_status (*synchronize)(void *device);
    /* Optional, all four. */
    ww_status (*stream_create)(void *device, void **stream);
    void (*stream_destroy)(void *device, void *stream);
    ww_status (*stream_synchronize)(void *device, void *stream);
    ww_status (*stream_follow)(void *device, void *follower, void *leader);

    ww_status (*event_create)(void *device, void **event);
    void (*event_destroy)(void *device, void *event);
    ww_status (*event_record)(void *device, void *event, void *stream);
    ww_status (*event_elapsed)(void *device, void *start, void *stop, double *elapsed_ns);
    /* Optional, both. An event that was never recorded is done. */
    ww_status (*event_wait)(void *device, void *event);
    bool (*event_is_done)(void *device, void *event);

    /* Optional, all three: `count` launches in a row, with no host work between them. */
    ww_status (*graph_create)(void *device, void *function, const launch_request *request,
                              int count, void **graph);
    ww_status (*graph_launch)(void *device, void *graph, void *stream);
    void (*graph_destroy)(void *device, void *graph);
} backend;

extern const backend cpu_backend;
extern const backend cuda_backend;
