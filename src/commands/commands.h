/* The commands that work on kernels and devices, for the command line and the library alike. */
#pragma once

#include "base/result.h"
#include "options/request.h"
#include "trial/workflow_host.h"

/* A command: the kind of its result, and the work that fills in the context. */
typedef struct workflow {
    const char *kind;
    ww_status (*work)(struct command_context *context, const command_request *typed);
} workflow;

extern const workflow run_workflow, check_workflow, explain_workflow, tune_workflow,
    compare_workflow, devices_workflow;

/* Each is also an exit status. */
typedef enum command_outcome {
    COMMAND_PASSED = 0,
    COMMAND_FAILED = 1, /* a bug, a mismatch or a regression */
    COMMAND_DID_NOT_COMPILE = 3,
    COMMAND_TIMED_OUT = 4
} command_outcome;

typedef struct command_result {
    json_t *document; /* the caller frees it */
    command_outcome outcome;
} command_result;

/* A failure leaves no document, unless all was measured and only a file could not be written. */
ww_status workflow_execute(const workflow *chosen, const workflow_host *host,
                           const command_request *typed, command_result *result);
