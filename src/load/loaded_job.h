/* A file and its words, on their way to a job. */
#ifndef LOAD_LOADED_JOB_H
#define LOAD_LOADED_JOB_H

#include "job/bind/binding.h"
#include "job/import/capture.h"
#include "job/import/capture_recipe.h"
#include "options/settings.h"
#include "trial/context.h"
#include "trial/job_build.h"

/* Zeroed is empty. It must not be moved once read. */
typedef struct loaded_job {
    char path[PATH_MAX];
    bool is_compiled;  /* PTX or a cubin, and not source */
    capture *captured; /* NULL unless it was read from one */
    text original;
    text source; /* with the changes that --set makes */
    command_request typed;
    union {
        command_request options; /* the recipe, overlaid with what was typed */
        command_request words;
    };
    capture_recipe recipe; /* empty unless it is a source for a capture */
    string_list defines;
    string_list include_folders;
    string_list nvrtc_options;
    compile_request request;

    size_t launch_count;

    launch_spec specs[MOST_LAUNCHES];
    kernel_image *images[MOST_LAUNCHES];
    double compile_ns;
    struct shared_sizes *sizes; /* its own, or those of the loaded job that it is derived from */
    bool owns_sizes;
    binding *bound;
    shared_memory inputs;
    job work;
} loaded_job;

/* The one operand among the typed words, which is the file. */
ww_status loaded_job_path(const command_request *typed, const char **path);

/* Reads the file and its recipe, or a capture and any --source.
 * The caller frees *read, also on failure. */
ww_status loaded_job_read(const char *path, const command_request *typed, loaded_job *read);
/* The same for another text of the base's file, under the base's typed words and then `extra`.
 * The base must outlive the use of it. */
ww_status loaded_job_derive(const loaded_job *base, byte_span source, const command_request *extra,
                            loaded_job *derived);
void loaded_job_free(loaded_job *freed);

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

/* Identifies the arguments, the arrays and the repeats of one that is bound. */
uint64_t loaded_job_inputs_hash(const loaded_job *asked);

/* Adds the kernel, file, launch and arguments, and a hash that identifies the job. */
void loaded_job_describe(const loaded_job *described, json_t *result);

/* Reads --timeout into the worker, and --cache, --samples and --max-time into the plan. */
ww_status loaded_job_read_timing(const loaded_job *asked, worker *runner, sampling_plan *plan);

#endif
