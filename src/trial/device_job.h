/* A job set up on a device, inside the worker. */
#pragma once

#include "job/addresses.h"
#include "trial/protocol.h"

/* All NULL for a field of a struct. */
typedef struct device_buffer {
    ww_array
        *memory; /* with both guard zones; NULL for a variable. A region's first has all of it */
    bool has_guard[2];  /* before it, and after it */
    char *contents;     /* on the device; for a variable, in the first module that has it */
    char *location;     /* what launches use: the contents, or another job's equal ones */
    ww_array *pristine; /* a copy to restore it from; NULL where there is no room or no need */
    char *translated;   /* its first contents, if they hold addresses; else NULL */
} device_buffer;

/* A module's own copy of a variable that an earlier launch's module has too. */
typedef struct variable_copy {
    size_t buffer;
    char *address;
    bool is_constant;
} variable_copy;

/* Each launch has a module of its own. */
typedef struct device_launch {
    kernel_signature signature;
    text binary;
    ww_kernel *kernel;
    size_t copy_count;
    variable_copy copies[MOST_VARIABLES];
} device_launch;

/* Zeroed is empty. The worker fills in the device, the layout, the inputs, and each launch's
 * signature and binary. */
typedef struct device_job {
    ww_device *device;
    job_layout layout;
    shared_memory inputs;
    address_map addresses;
    device_launch launches[MOST_LAUNCHES];

    device_buffer buffers[MOST_BUFFERS];
    trial_facts facts;
    char *undefined; /* as in launch_request */
    bool is_dirty;   /* it was launched since its last reset */
} device_job;

/* Loads the kernels, then allocates and uploads the buffers. */
ww_status device_job_set_up(device_job *work);

/* Puts the step's addresses among its parameters, and launches. `sampling` may be NULL. */
ww_status device_job_launch_step(device_job *work, const job_step *step, block_sampling *sampling);

/* Finds what the job changed, downloads it, and inspects the guard zones. */
ww_status device_job_collect(device_job *work, const shared_memory *outputs);

/* Restores every buffer that the first run changed. */
ww_status device_job_reset(device_job *work);

/* Makes launches use the lender's arrays where they hold the same, or with NULL only its own.
 * Neither may be dirty. */
void device_job_borrow(device_job *work, const device_job *lender);

ww_status device_job_time_copies(device_job *work, const bool *is_uploaded, copy_times *times);

void device_job_free(device_job *work);
