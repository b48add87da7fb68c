/* The first steps of the commands that take a job, in their order. */
#pragma once

#include "check/quick_check.h"

/* Reads the one file that is named, and its recipe. The caller frees *loaded, also on failure. */
ww_status step_load(const command_request *typed, loaded_job *loaded);

/* Compiles for the device, and for the checker on another thread meanwhile. */
ww_status step_compile(loaded_job *loaded, const device_info *device, quick_check *quick);

/* Settles the arguments and the launches, and builds the checker's later kernels. */
ww_status step_bind(loaded_job *loaded, const device_info *device, quick_check *quick);

/* Adds the job to the result, with its source if a page was asked for. */
void step_describe(command_context *context, const loaded_job *loaded);
