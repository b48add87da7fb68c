/* The command's workflows (run, check, tune and explain) for a program's own kernels and data. */
#ifndef WARPWATCH_JOB_H
#define WARPWATCH_JOB_H

#include <warpwatch/launch.h>
#include <warpwatch/result.h>

typedef struct ww_job ww_job;

/* Set `size` to sizeof(ww_job_options). Zero means default. */
typedef struct ww_job_options {
    size_t size;
    /* Called on the caller's thread, about 20 times a second. Nonzero ends the work, which then
     * fails with WW_ERROR_STOPPED. */
    int (*should_stop)(void *context);
    void *context;
} ww_job_options;

/* A job for CUDA source, which is copied, or for a file that the command would take, which is read
 * at each run. The caller frees *job. */
WW_API ww_status ww_job_create(const char *source, ww_job **job);
WW_API ww_status ww_job_create_file(const char *path, ww_job **job);

/* As ww_job_create(), for source that stands for the file at `path`. That is not read, but names
 * the source in messages, and its folder is searched for headers in place of the current one. */
WW_API ww_status ww_job_create_as(const char *source, const char *path, ww_job **job);

WW_API void ww_job_free(ww_job *job);

/* Makes the job the launch that ww_kernel_launch() would queue, in place of an earlier one and of
 * the source's recipe. `kernel` gives the name, the signature and the device; its compile options
 * must be among the words of a run. `options` may be NULL.
 *
 * Arrays are copied, after earlier work, and never changed. One that is given twice stays one
 * array. Bare pointers are refused, and so are arrays that partly overlap, unless both are const.
 * A WW_TRANSFER_OUT array starts from poison, such as NaN, and not from its values. */
WW_API ww_status ww_job_set_launch(ww_job *job, const ww_kernel *kernel,
                                   const ww_launch_options *options, const ww_argument *arguments,
                                   size_t argument_count);

/* As --expect: the output `name` should equal `values`, which are copied. */
WW_API ww_status ww_job_expect(ww_job *job, const char *name, const ww_array *values);

/* Does what `warpwatch COMMAND FILE WORDS...` does, for "run", "check", "tune" or "explain". The
 * words end with NULL, and win over the launch; they and `options` may be NULL. A failed check is
 * still a result. The caller frees *result. Several threads may run one job at once.
 *
 * Kernels run in a child process, the `warpwatch` command, so one that faults or never ends does
 * the caller no harm. That is sought in the library's own tree, and then on PATH. */
WW_API ww_status ww_job_run(const ww_job *job, const char *command, const char *const *words,
                            const ww_job_options *options, ww_result **result);

#endif
