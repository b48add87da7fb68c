/* A capture: one launch of a program with its memory. It is read from a folder, which
 * docs/reference/formats.md describes, or taken from the main() of the user's source. */
#pragma once

#include "job/import/recorded_launch.h"

#include <limits.h>
#include <stdatomic.h>

#define CAPTURE_MANIFEST "capture.json"
#define CAPTURE_CUBIN "kernel.cubin"

enum { CUBIN_LIMIT_BYTES = 256 << 20 };

/* A kernel that main() launched. */
typedef struct launched_kernel {
    char name[NAME_BYTES];
    uint64_t launch_count;
    uint64_t work;   /* the branches that its threads took; 0 if they were not counted */
    bool is_earlier; /* it ran before the captured launch, and so may have made its inputs */
} launched_kernel;

enum { MOST_LAUNCHED_KERNELS = 64 };

/* Where a launch from main() was made, and among which others. */
typedef struct launch_origin {
    char kernel[NAME_BYTES]; /* as -k takes it */
    char file[PATH_MAX];
    int line;        /* 0 if unknown */
    bool is_cached;  /* main() did not have to run */
    bool is_ranked;  /* the kernel was chosen by its work */
    bool is_partial; /* main() was stopped while it might have launched other kernels */
    size_t chosen;
    size_t kernel_count;
    launched_kernel kernels[MOST_LAUNCHED_KERNELS];
} launch_origin;

/* What a launch from main() has in place of a cubin and outputs. */
typedef struct main_launch {
    launch_origin origin;
    recorded_launch recorded;
    recorded_piece allocations[MOST_PARAMETERS];
    recorded_piece variables[MOST_RECORDED_VARIABLES];
    text variable_contents[MOST_RECORDED_VARIABLES];
} main_launch;

/* Once shared, it is only read. */
typedef struct capture {
    atomic_int reference_count;
    char folder[PATH_MAX];
    captured_launch launch;
    text cubin;
    text before[MOST_PARAMETERS];
    text after[MOST_PARAMETERS]; /* empty where the launch changed nothing */
    main_launch *main;           /* NULL for one from a folder */
} capture;

static inline bool capture_is_from_main(const capture *asked)
{
    return asked && asked->main;
}

static inline bool capture_is_from_folder(const capture *asked)
{
    return asked && !asked->main;
}

/* Whether the path names a folder, and so should be a capture. */
bool path_is_capture(const char *path);

/* The caller releases *loaded. */
ww_status capture_load(const char *folder, capture **loaded);
capture *capture_retain(capture *shared);
void capture_release(capture *released);

/* Makes the folder if need be. What describes the launch is written last. */
ww_status capture_save(const capture *saved, const char *folder);

/* For a folder that has the allocations already. */
ww_status capture_write_launch(const captured_launch *launch, byte_span cubin, const char *folder);

static inline const char *capture_after(const capture *asked, size_t allocation)
{
    return asked->after[allocation].size ? asked->after[allocation].data
                                         : asked->before[allocation].data;
}

/* Whether a kernel's parameters have the captured ones' sizes. */
ww_status capture_check_parameters(const capture *given, const kernel_signature *signature);

/* The captured pointer at a position in a parameter, or NULL. */
const captured_pointer *capture_pointer_at(const capture *given, size_t parameter_index,
                                           size_t position_bytes);

/* An array is taken to reach from its pointer to the next one in the allocation. */
size_t capture_array_bytes(const capture *given, const captured_pointer *pointer);
