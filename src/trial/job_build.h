/* A build of some code, its job, and the trial of that job. */
#pragma once

#include "trial/trial.h"

typedef struct job_build {
    compile_request request;
    kernel_image *own_images[MOST_LAUNCHES]; /* NULL while the job's is someone else's */
    job work;
    trial run;
    uint64_t block_limit; /* 0 where the whole grid runs */
} job_build;

/* Starts from a job, whose images and inputs stay borrowed. The caller frees *created. */
ww_status job_build_create(const compile_request *request, const job *work, job_build **created);
void job_build_free(job_build *freed);

/* Whether builds for exactly these launches are worth their time on the device. */
bool job_build_should_specialise(const job_build *asked, const device_info *device);

/* Gives it its own images, from its request as it now stands. */
ww_status job_build_compile(job_build *compiled, const device_info *device);

/* Starts the run that job_build_run() then waits for. */
ww_status job_build_start(job_build *ran, worker *runner);

/* Runs the job once. A failure's message includes what the kernel printed. */
ww_status job_build_run(job_build *ran, worker *runner);

/* Runs `tried` once on the device and the inputs of `other`, which has run. Writing out of bounds
 * is a fault. *work holds the job meanwhile, and the caller ends *run, also on failure. */
ww_status job_build_run_like(const job_build *tried, const job_build *other, job *work, trial *run);
