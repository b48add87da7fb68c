/* The checker on a job's first and last blocks and their neighbours, before the job is timed. What
 * the CPU cannot run goes unchecked, with a note and no error. */
#pragma once

#include "base/thread_pool.h"
#include "check/counting/launch_counts.h"
#include "check/findings.h"
#include "load/loaded_job.h"

/* Zeroed is empty. */
typedef struct quick_check {
    checker tool;
    char refusal[512]; /* why there is no build; empty if none was wanted */
    bool is_wanted;
    bool is_built;
    const compile_request *request;
    int architecture;
    background_step building; /* of the first kernel */
} quick_check;

/* Starts `building`, which needs no bound job. The caller joins it. */
void quick_check_start_build(quick_check *quick, const loaded_job *kernel,
                             const device_info *device);
/* Builds the later kernels of the job, once it is bound. */
void quick_check_finish_build(quick_check *quick, const loaded_job *kernel);
/* In place of those two, for a job that is bound already. */
void quick_check_build(quick_check *quick, const loaded_job *kernel, const device_info *device);

/* For a job that is filled. Adds to the command's findings, and returns whether the kernel leaves
 * its arrays. */
bool quick_check_run(quick_check *quick, command_context *context, const loaded_job *kernel);

/* Counts a filled job's one launch, in a run of its own. The caller frees *counts. */
void quick_check_count(quick_check *quick, const command_context *context, const loaded_job *kernel,
                       count_budget budget, launch_counts *counts);

/* Checks jobs that are built and filled. The caller frees the findings of each report. */
ww_status quick_check_several(const command_context *context, const loaded_job *const *kernels,
                              size_t count, check_report *reports);

/* For a launch that failed with `status` and this thread's message. Returns WW_OK if the findings
 * trace the fault to an array that is too short, and so say all there is to say. Otherwise it fails
 * likewise, and quotes the first error. */
ww_status quick_check_judge_failure(const finding_list *findings, ww_status status);
