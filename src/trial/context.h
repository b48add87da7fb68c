/* What one command works with: its workers and its result. */
#pragma once

#include "base/findings.h"
#include "options/request.h"
#include "trial/trial.h"
#include "trial/workflow_host.h"

typedef struct command_context {
    const workflow_host *host;
    json_t *result; /* written, and never read to decide anything */
    finding_list findings;
    bool has_mismatch;
    bool has_failed_build;   /* of one kernel among several */
    bool has_failed_program; /* it crashed, or its exit status is not 0 */
    bool has_timed_out;      /* a program was ended at its time limit */
    bool is_complete;        /* the result lacks nothing, whatever fails from here on */
    text missed_launch;      /* why main() gave none, which a failure's message then ends with */
    worker device;
    worker cpu; /* beside a GPU; started when first needed */
} command_context;

/* The caller finishes *context, also on failure. */
ww_status context_create(const workflow_host *host, const char *kind, command_context *context);

/* Stops the workers, and hands the result over if `status` is WW_OK or it is complete. Returns
 * `status`. */
ww_status context_finish(command_context *context, ww_status status, json_t **result);

/* Which is exit status 1. */
static inline bool context_has_failed(const command_context *context)
{
    return context->has_mismatch || context->has_failed_program ||
           findings_have_error(&context->findings);
}

/* Starts the worker on the chosen device, unless it was started before, and adds `device` to the
 * result. */
ww_status context_choose_device(command_context *context, const command_request *asked);

ww_status context_cpu_worker(command_context *context, worker **cpu);

void context_progress(const command_context *context, const char *activity);

json_t *describe_device(const device_info *info);
