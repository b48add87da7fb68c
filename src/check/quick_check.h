/* The checker on a job's first and last blocks and their neighbours, before the job is timed. What
 * the CPU cannot run goes unchecked, with a note and no error. */
#ifndef CHECK_QUICK_CHECK_H
#define CHECK_QUICK_CHECK_H

#include "check/checker.h"
#include "load/loaded_job.h"

/* Zeroed is empty. */
typedef struct quick_check {
    checker tool;
    char refusal[512]; /* why there is no build; empty if none was wanted */
    bool is_built;
} quick_check;

/* Does what loaded_job_build() does, and makes the checker's builds meanwhile. */
ww_status quick_check_build(quick_check *quick, loaded_job *kernel, const device_info *device);

/* Needs the loaded job filled. Adds the findings, and returns whether the kernel leaves its arrays.
 */
bool quick_check_run(quick_check *quick, const command_context *context, const loaded_job *kernel,
                     bool with_advice);

/* Checks loaded jobs that are built and filled. Each of `reports` becomes a result with the
 * findings and notes on one of them, and `has_strays`. The caller frees them. */
ww_status quick_check_several(const command_context *context, const loaded_job *const *kernels,
                              size_t count, json_t **reports);

/* A report's first finding of that severity as `FILE:LINE: MESSAGE`, which the caller frees; NULL
 * if it has none. */
json_t *quick_check_first(const json_t *report, const char *severity);

/* For a launch that failed with `status` and `message`. Returns WW_OK if the findings trace the
 * fault to an array that is too short, and so say all there is to say. Otherwise it fails likewise,
 * and quotes them. */
ww_status quick_check_judge_failure(const json_t *result, ww_status status, const char *message);

#endif
