/* Turning a sandboxed program's calls on files towards its scratch copy. */
#pragma once

#include "program/run/overlay.h"
#include "program/run/program_ending.h"
#include "program/run/tracee.h"

typedef enum call_verdict {
    CALL_UNKNOWN,
    CALL_GOES_ON,
    CALL_CHANGED, /* it goes on with call->arguments */
    CALL_ANSWERED /* it is not made, and returns call->result */
} call_verdict;

call_verdict file_call_judge(overlay *files, system_call *call, program_ending *ended);
