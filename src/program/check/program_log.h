/* What a checked program, its kernels' process and the command all share: one sparse file in
 * memory, so that a crash of either process loses nothing. */
#pragma once

#include "check/counting/count_log.h"
#include "check/stream_history.h"

#include <sys/types.h>

/* A checked program finds the log's descriptor, as a number, in this environment variable. */
#define PROGRAM_LOG_VARIABLE "WARPWATCH_CHECK_LOG"
#define PROGRAM_LOG_BYTES ((size_t)1 << 41)

enum {
    MOST_SITES = 1 << 16,
    SITE_FRAMES = 24, /* Thrust's calls are nearly this far from the program's own code */
    MOST_HOST_DEFECTS = 256,
    MOST_PROGRAM_KERNELS = 1 << 16,
    MOST_COUNTED_KERNELS = 256,
    MODULE_ROOM_BYTES = 1 << 30
};

/* A place in the host code. They are numbered from 1, which stands for all that found no room. */
typedef struct host_site {
    char call[PARAMETER_NAME_BYTES]; /* the runtime's function; "" for any other place */
    char file[4 * NAME_BYTES];       /* these two only for <<< >>> */
    int line;
    uint32_t frames[SITE_FRAMES]; /* offsets in the executable, the innermost first; 0 for none */
} host_site;

typedef enum host_defect_kind {
    HOST_FAILED_CALL,
    HOST_FAILED_KERNEL,    /* at the site of its launch */
    HOST_CALL_AFTER_FAULT, /* which returns that kernel's error */
    HOST_FREED_ARGUMENT,
    HOST_FREED_ACCESS,
    HOST_DEVICE_ACCESS,
    HOST_WRONG_FREE,        /* free() or delete is given the runtime's memory */
    HOST_COPY_OVERRUN,      /* of a block from malloc() or new */
    HOST_UNWRITTEN_RESULT,  /* the end of what is copied to the host */
    HOST_UNWRITTEN_OPERAND, /* of a library's routine */
    HOST_EARLY_CLOCK,
    HOST_COPY_OF_POINTER, /* a copy's host side holds the address of an array of the copy's size */
    HOST_CRASH            /* `error` is the runtime's function that it was in, if any */
} host_defect_kind;

/* All occurrences at one site. The example is the first. */
typedef struct host_defect {
    host_defect_kind kind;
    uint32_t site;
    uint32_t other_site; /* of the launch that a clock does not wait for */
    uint32_t allocation;
    uint64_t count;
    uint64_t launches_before;
    bool is_asked; /* the program has asked for the last error since the latest */
    char error[PARAMETER_NAME_BYTES];
    char reason[NAME_BYTES];
} host_defect;

typedef struct logged_kernel {
    char name[NAME_BYTES];
    char parameter_names[4 * NAME_BYTES]; /* separated by commas */
    size_t code;                          /* its offset in its image */
    size_t image_offset_bytes;            /* among the modules */
    size_t image_bytes;
} logged_kernel;

/* A kernel's first launch, or a later one with at least twice the threads. */
typedef struct counted_launch {
    uint32_t kernel; /* its number in the log */
    count_log counts;
} counted_launch;

typedef struct program_log {
    /* The command's. */
    double budget_s;

    /* The program's. */
    _Atomic pid_t host_process;
    char executable[PATH_MAX];
    running_work running;
    _Atomic bool has_unchecked_process;
    size_t site_count;
    host_site sites[MOST_SITES];
    size_t host_defect_count;
    host_defect host_defects[MOST_HOST_DEFECTS];

    /* The kernels' process's. */
    defect_log kernel_log;
    _Atomic uint64_t launches_checked;
    _Atomic uint32_t running_kernel; /* from 1; 0 for none */
    bool has_stopped_kernel;
    size_t kernel_count;
    logged_kernel kernels[MOST_PROGRAM_KERNELS];
    size_t counted_count;
    counted_launch counted[MOST_COUNTED_KERNELS];
    size_t module_bytes;
    char modules[MODULE_ROOM_BYTES];

    stream_history streams;
    allocation_registry registry; /* last, since its shadows follow it */
} program_log;

/* NULL on failure. */
program_log *program_log_map(int descriptor);

/* The one that this process inherited, or NULL. */
program_log *program_log_inherit(void);
