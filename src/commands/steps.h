/* The steps that the commands which take a job share, in their order. */
#pragma once

#include "check/quick_check.h"
#include "commands/costs.h"

/* Reads the one file that is named, and its recipe. The caller frees *loaded, also on failure. */
ww_status step_load(const command_request *typed, loaded_job *loaded);

/* The same, and then takes the launch from the file's main(), if that is to be used. */
ww_status step_load_launch(command_context *context, const command_request *typed,
                           loaded_job *loaded);

/* Compiles for the device, and for the checker on another thread meanwhile. Then binds. */
ww_status step_build(loaded_job *loaded, const device_info *device, quick_check *quick);

/* Adds the job to the result, with its source if a page was asked for. */
void step_describe(command_context *context, const loaded_job *loaded);

/* Applies the rules. They are about a GPU, so on a CPU the trial, time and costs go unused. */
void step_advise(command_context *context, const loaded_job *kernel, const trial *timed,
                 double kernel_ns, const launch_costs *costs, const launch_counts *counts);
