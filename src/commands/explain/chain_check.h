/* Verifying a chain of rewrites beyond the job as given: at awkward sizes, on data of both signs,
 * under its new launch and the old one, and under the checker. */
#pragma once

#include "check/checker.h"
#include "commands/explain/fidelity.h"
#include "commands/explain/other_sizes.h"
#include "trial/context.h"

/* One text of the kernel, built for the command's device with no constants. All is lent. */
typedef struct built_kernel {
    const source_input *source;
    const kernel_image *image;
    checker *tool; /* NULL where the checker is not to run */
} built_kernel;

/* Zero it, then fill in the first group of fields, which are lent. */
typedef struct chain_check {
    command_context *context;
    const rewrite_subject *subject;
    built_kernel original;
    const bool *is_left_out; /* for each buffer */
    bool tries_given_job;    /* too, since nothing else does */

    shared_memory signed_inputs;
} chain_check;

/* `launch` is the chain's. With FIDELITY_NONE, the thread's message says what went wrong. */
fidelity chain_check_run(chain_check *check, const built_kernel *rewritten_kernel,
                         const launch_formula *launch);
void chain_check_free(chain_check *check);
