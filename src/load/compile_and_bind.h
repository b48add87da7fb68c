/* Making the job of a loaded job that has been read: its images, its binding and its inputs. */
#pragma once

#include "load/loaded_job.h"
#include "trial/job_build.h"

/* Makes the images, in place of any that it has. */
ww_status loaded_job_compile(loaded_job *compiled, const device_info *device);

/* Whether NAME=... means something to one of its launches. It must be compiled. */
bool loaded_job_takes_name(const loaded_job *asked, const char *name);

/* Binds one that is compiled, and refuses a job that the device cannot hold. `checked` is the first
 * kernel's build for the checker, if the caller has one, or NULL. */
ww_status loaded_job_bind(loaded_job *bound, const device_info *device,
                          const kernel_image *checked);

/* Compiles and binds. */
ww_status loaded_job_build(loaded_job *built, const device_info *device);

/* The build that runs its job, compiled anew where the device gains by one. */
ww_status loaded_job_make_build(loaded_job *built, const device_info *device, job_build **made);

/* Makes the inputs, which completes the job. */
ww_status loaded_job_fill(loaded_job *filled);

/* Reads --timeout into the worker, and --cache, --samples and --max-time into the plan. */
ww_status loaded_job_read_timing(const loaded_job *asked, worker *runner, sampling_plan *plan);
