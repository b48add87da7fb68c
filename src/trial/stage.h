/* A job set up on a device, inside the worker. */
#ifndef TRIAL_STAGE_H
#define TRIAL_STAGE_H

#include "trial/trial.h"

typedef struct staged_buffer {
    ww_array *memory;   /* with both guard zones; NULL for a variable */
    char *contents;     /* on the device */
    char *location;     /* what launches use: the contents, or another stage's equal ones */
    ww_array *pristine; /* a copy to restore it from; NULL where there is no room or no need */
} staged_buffer;

/* Zeroed is empty. The worker fills in the first five fields. */
typedef struct stage {
    ww_device *device;
    job_layout layout;
    kernel_signature signature;
    text binary;
    shared_memory inputs;

    ww_kernel *kernel;
    staged_buffer buffers[MOST_BUFFERS];
    trial_facts facts;
    bool is_dirty; /* it was launched since its last reset */
} stage;

/* Loads the kernel, then allocates and uploads the buffers. */
ww_status stage_set_up(stage *staged);

/* Launches and waits. `sampling` may be NULL. */
ww_status stage_launch_first(stage *staged, block_sampling *sampling);

/* Finds what that launch changed, downloads it, and inspects the guard zones. */
ww_status stage_collect(stage *staged, const shared_memory *outputs);

/* For the sampler. The reset restores every buffer that the first launch changed. */
ww_status stage_launch(void *staged);
ww_status stage_reset(stage *staged);

/* Makes launches use the lender's arrays where they hold the same, or with NULL only its own.
 * Neither may be dirty. */
void stage_borrow(stage *staged, const stage *lender);

ww_status stage_time_copies(stage *staged, const bool *is_uploaded, copy_times *times);

void stage_free(stage *staged);

#endif
