/* A job set up on a device, inside the worker. */
#ifndef TRIAL_STAGE_H
#define TRIAL_STAGE_H

#include "trial/trial.h"

typedef struct staged_buffer {
    ww_array *memory;   /* with both guard zones; NULL for a variable */
    char *contents;     /* on the device */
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

void stage_free(stage *staged);

#endif
