/* Finding a kernel's bugs on the CPU: its builds are instrumented, and run in a process of their
 * own that sees every access. */
#pragma once

#include "check/job_log.h"

/* Zeroed is empty. */
typedef struct checker {
    kernel_image *images[MOST_LAUNCHES];
    shared_memory memory;
    job_log *shared; /* these two are NULL until it has run */
    defect_log *log; /* within that */
} checker;

/* `architecture` is that of the GPU to pass for, or 0. The first launch's kernel may be built ahead
 * of the job; the second function then builds the rest. */
ww_status checker_compile_first(const compile_request *request, int architecture, checker *built);
ww_status checker_compile(const compile_request *request, int architecture, const job *work,
                          checker *built);

/* In place of those, for a job whose own builds are checked ones. It leaves NULLs behind. */
void checker_take_images(checker *built, kernel_image *images[MOST_LAUNCHES]);

/* After WW_ERROR_FAULT or WW_ERROR_TIMEOUT, the log holds what was found until then. */
ww_status checker_run(checker *ran, const char *program, const job *work,
                      const check_limits *limits);

void checker_free(checker *freed);
