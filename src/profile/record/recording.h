/* Running a program with the agent in it. */
#pragma once

#include "base/file.h"
#include "profile/record/spool_format.h"

#include <sys/types.h>

enum { WANTED_KERNEL_BYTES = 256 };

typedef struct recording {
    /* The caller sets these, and zeroes the rest. */
    const char *const *arguments;
    agent_settings settings;
    bool follows_children;
    char wanted_kernel[WANTED_KERNEL_BYTES]; /* for WANTED_KERNEL_VARIABLE */
    bool frees_output; /* the program's standard output goes to standard error */

    char folder[PATH_MAX];        /* of the spools; empty if there are none */
    char problem[PATH_MAX + 256]; /* why the program ran without the agent */
    char missing_agent[PATH_MAX]; /* where the agent was sought, if it is not there */
    int start_error;              /* the errno for which it did not run at all */
    int64_t start_ns;             /* since 1970 */
    int64_t wall_ns;
    pid_t pid;
    int ending; /* as waitpid() gives it */
    pid_t witness;
    int witness_line;
} recording;

/* Runs the program to its end, as if it had been started directly. */
ww_status recording_make(recording *run);

/* Removes the spools. */
void recording_free(recording *run);
