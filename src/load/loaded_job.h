/* A file and its words, on their way to a job. */
#ifndef LOAD_LOADED_JOB_H
#define LOAD_LOADED_JOB_H

#include "job/import/capture.h"
#include "job/import/capture_recipe.h"
#include "trial/context.h"
#include "trial/job_build.h"

/* Zeroed is empty. It must not be moved once read. */
typedef struct subject {
    char path[PATH_MAX];
    bool is_compiled;  /* PTX or a cubin, and not source */
    capture *captured; /* NULL unless it was read from one */
    text original;
    text source; /* with the changes that --set makes */
    settings typed;
    settings words;        /* the recipe's, and then the typed ones */
    capture_recipe recipe; /* empty unless it is a source for a capture */
    string_list defines;
    string_list include_folders;
    string_list nvrtc_options;
    compile_request request;

    size_t launch_count;
    settings launch_words[MOST_LAUNCHES];   /* those of each --then, from index 1 */
    settings argument_types[MOST_LAUNCHES]; /* for compiled code */
    launch_wish wishes[MOST_LAUNCHES];
    kernel_image *images[MOST_LAUNCHES];
    double compile_ns;
    struct shared_sizes *sizes; /* its own, or those of the subject that it is derived from */
    bool owns_sizes;
    binding *bound;
    shared_memory inputs;
    job work;
} subject;

/* The one operand among the typed words, which is the file. */
ww_status subject_path(const settings *typed, const char **path);

/* Reads the file and its recipe, or a capture and any --source.
 * The caller frees *read, also on failure. */
ww_status subject_read(const char *path, const settings *typed, subject *read);
/* The same for another text of the base's file, under the base's typed words and then `extra`.
 * The base must outlive the use of it. */
ww_status subject_derive(const subject *base, byte_span source, const settings *extra,
                         subject *derived);
void subject_free(subject *freed);

/* Makes the images, in place of any that it has. */
ww_status subject_compile(subject *compiled, const device_info *device);

/* Whether NAME=... means something to one of its launches. It must be compiled. */
bool subject_takes_name(const subject *asked, const char *name);

/* Binds one that is compiled, and refuses a job that the device cannot hold. `checked` is the first
 * kernel's build for the checker, if the caller has one, or NULL. */
ww_status subject_bind(subject *bound, const device_info *device, const kernel_image *checked);

/* Compiles and binds. */
ww_status subject_build(subject *built, const device_info *device);

/* The side that runs its job, with a build of its own where the device gains by one. */
ww_status subject_make_side(subject *built, const device_info *device, side **made);

/* Makes the inputs, which completes the job. */
ww_status subject_fill(subject *filled);

/* Adds the kernel, file, launch and arguments, and a hash that identifies the job. */
void subject_describe(const subject *described, json_t *result);

/* Reads --timeout into the worker, and --cache, --samples and --max-time into the plan. */
ww_status subject_read_timing(const subject *asked, worker *runner, sampling_plan *plan);

#endif
