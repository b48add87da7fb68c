/* A job set up on a device, inside the worker. */
#ifndef TRIAL_DEVICE_JOB_H
#define TRIAL_DEVICE_JOB_H

#include "trial/trial.h"

/* All NULL for a field of a struct. */
typedef struct staged_buffer {
    ww_array
        *memory; /* with both guard zones; NULL for a variable. A region's first has all of it */
    bool has_guard[2];  /* before it, and after it */
    char *contents;     /* on the device; for a variable, in the first module that has it */
    char *location;     /* what launches use: the contents, or another stage's equal ones */
    ww_array *pristine; /* a copy to restore it from; NULL where there is no room or no need */
} staged_buffer;

/* A module's own copy of a variable that an earlier launch's module has too. */
typedef struct variable_copy {
    size_t buffer;
    char *address;
    bool is_constant;
} variable_copy;

/* Each launch has a module of its own. */
typedef struct staged_launch {
    kernel_signature signature;
    text binary;
    ww_kernel *kernel;
    size_t copy_count;
    variable_copy copies[MOST_VARIABLES];
} staged_launch;

/* Zeroed is empty. The worker fills in the device, the layout, the inputs, and each launch's
 * signature and binary. */
typedef struct stage {
    ww_device *device;
    job_layout layout;
    shared_memory inputs;
    staged_launch launches[MOST_LAUNCHES];

    staged_buffer buffers[MOST_BUFFERS];
    trial_facts facts;
    char *undefined; /* as in launch_request */
    bool is_dirty;   /* it was launched since its last reset */
} stage;

/* Loads the kernels, then allocates and uploads the buffers. */
ww_status stage_set_up(stage *staged);

/* Puts the step's addresses among its parameters, and launches. `sampling` may be NULL. */
ww_status stage_launch_step(stage *staged, const job_step *step, block_sampling *sampling);

/* Finds what the job changed, downloads it, and inspects the guard zones. */
ww_status stage_collect(stage *staged, const shared_memory *outputs);

/* For the sampler: the whole job. The reset restores every buffer that the first run changed. */
ww_status stage_launch(void *staged);
ww_status stage_reset(stage *staged);

/* Makes launches use the lender's arrays where they hold the same, or with NULL only its own.
 * Neither may be dirty. */
void stage_borrow(stage *staged, const stage *lender);

ww_status stage_time_copies(stage *staged, const bool *is_uploaded, copy_times *times);

void stage_free(stage *staged);

/* From guards.c, for stage.c. `scratch` has room for a zone. */
enum { GUARD_BYTES = 256 << 10 };
ww_status stage_place_guards(stage *staged, size_t buffer);
ww_status stage_inspect_guards(stage *staged, size_t buffer, char *scratch);

#endif
