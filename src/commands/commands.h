/* The commands. Each builds one result value, which the caller frees. */
#ifndef COMMANDS_COMMANDS_H
#define COMMANDS_COMMANDS_H

#include "base/result.h"
#include "options/settings.h"

/* What a workflow needs from the program that runs it. */
typedef struct workflow_host {
    const char *worker_program;             /* answers to WORKER_COMMAND */
    void (*progress)(const char *activity); /* may be NULL */
} workflow_host;

/* Where all was measured but a file could not be written, there is both a failure and a result. */
typedef ww_status (*workflow)(const workflow_host *host, const settings *typed, json_t **result);

ww_status workflow_run(const workflow_host *host, const settings *typed, json_t **result);
ww_status workflow_check(const workflow_host *host, const settings *typed, json_t **result);
ww_status workflow_explain(const workflow_host *host, const settings *typed, json_t **result);
/* Its `identical` or `fastest` where nothing was measured, or nothing is offered. */
json_t *describe_no_gain(double median_ns);
ww_status workflow_tune(const workflow_host *host, const settings *typed, json_t **result);
ww_status workflow_compare(const workflow_host *host, const settings *typed, json_t **result);
ww_status workflow_devices(const workflow_host *host, const settings *typed, json_t **result);

#endif
