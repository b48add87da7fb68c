/* A file and the options for it, on their way to a job. */
#pragma once

#include "job/bind/binding.h"
#include "job/import/capture_request.h"
#include "trial/context.h"
#include "trial/job_build.h"

#include <pthread.h>

/* What a loaded job and those derived from it share. The first of them to be bound learns it, so
 * that all have arrays of the same lengths and no other needs watching. */
typedef struct shared_sizes {
    pthread_mutex_t lock;
    bool is_settled;
    learned_sizes learned;
    kernel_traits traits[MOST_LAUNCHES];
    size_t sufficient_lengths[MOST_BUFFERS];
} shared_sizes;

struct loaded_job;

/* Finds main()'s launch for a variant, whose --set may have changed it. Any thread may call it. */
typedef struct launch_finder {
    ww_status (*find)(struct launch_finder *finder, struct loaded_job *variant);
    void (*release)(struct launch_finder *finder);
} launch_finder;

/* Zeroed is empty. It must not be moved once read. */
typedef struct loaded_job {
    char path[PATH_MAX];
    bool is_compiled;      /* PTX or a cubin, and not source */
    capture *captured;     /* NULL unless it was read from one, or has its launch from main() */
    launch_finder *finder; /* NULL but for such a launch; shared as the sizes are */
    text original;
    text source; /* with the changes that --set makes */
    command_request typed;
    command_request options; /* the recipe, overlaid with what was typed */
    capture_recipe recipe;   /* empty unless it is a source for a capture */
    string_list defines;
    string_list include_folders;
    string_list nvrtc_options;
    compile_request request;

    size_t launch_count;
    launch_spec specs[MOST_LAUNCHES];
    kernel_image *images[MOST_LAUNCHES];
    double compile_ns;
    shared_sizes *sizes; /* its own, or those of the loaded job that it is derived from */
    bool owns_sizes;
    binding *bound;
    shared_memory inputs;
    job work;
} loaded_job;

/* The one operand among the typed options, which is the file. */
ww_status loaded_job_path(const command_request *typed, const char **path);

/* Reads the file and its recipe, or a capture and any --source.
 * The caller frees *read, also on failure. */
ww_status loaded_job_read(const char *path, const command_request *typed, loaded_job *read);
/* The same for another text of the base's file, under the base's typed options and then `extra`.
 * The base must outlive the use of it. */
ww_status loaded_job_derive(const loaded_job *base, byte_span source, const command_request *extra,
                            loaded_job *derived);
/* Gives it a launch from main(), or with NULL takes that away. It then needs building anew. */
ww_status loaded_job_use_launch(loaded_job *changed, capture *launch);
void loaded_job_free(loaded_job *freed);
