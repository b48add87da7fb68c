/* Reading one launch through the driver. A failure's message is the obstacle. */
#pragma once

#include "profile/record/capture_spool.h"

#include <cupti.h>

typedef struct launch_call {
    CUfunction function; /* or a CUkernel */
    CUstream stream;
    launch_shape shape;
    void **arguments;
    void **extra;
    const char *obstacle;
} launch_call;

ww_status snapshot_start(void);
launch_call snapshot_read_call(const CUpti_CallbackData *call);

/* Waits for a limited time: what is queued might itself be waiting for this launch. */
ww_status snapshot_wait(CUstream stream);

/* Reads the parameters, and finds what they point into. */
ww_status snapshot_describe(const launch_call *asked, spooled_launch *captured, CUmodule *module);

/* Copies the allocations one after another into *memory, which the caller frees. */
ww_status snapshot_copy(const captured_launch *launch, char **memory);
