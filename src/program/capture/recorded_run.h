/* Running a file's main() until it has made the launch that a command wants. */
#pragma once

#include "load/loaded_job.h"

typedef struct launch_wish {
    const loaded_job *file;
    const setting *more_files; /* a list, or NULL */
    const char *kernel;        /* as -k takes it; "" for any */
    int line;                  /* of the launch; 0 for any */
    bool is_ambiguous;         /* several kernels may fit, so the one with most work is taken */
} launch_wish;

/* Zeroed is empty. */
typedef struct launch_record {
    launch_origin origin;
    text launch;             /* as job/import/recorded_launch.h describes */
    string_list input_files; /* that the program read, or looked for */
    bool is_traceable;       /* every kernel that ran and every such file is listed */
} launch_record;

/* On failure the message says why there is no launch, and can follow "because". *has_run says
 * whether main() began. The caller frees *record, also on failure. */
ww_status launch_record_make(command_context *context, const launch_wish *wish,
                             launch_record *record, bool *has_run);
void launch_record_free(launch_record *record);
