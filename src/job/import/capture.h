/* A capture: one launch of another program with its memory, as a folder.
 * docs/reference/formats.md describes the format. */
#pragma once

#include "job/import/captured_launch.h"

#include <limits.h>
#include <stdatomic.h>

#define CAPTURE_MANIFEST "capture.json"
#define CAPTURE_CUBIN "kernel.cubin"

enum { CUBIN_LIMIT_BYTES = 256 << 20 };

/* Once shared, it is only read. */
typedef struct capture {
    atomic_int reference_count;
    char folder[PATH_MAX];
    captured_launch launch;
    text cubin;
    text before[MOST_PARAMETERS];
    text after[MOST_PARAMETERS]; /* empty where the launch changed nothing */
} capture;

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
