/* `explain`, for callers that go on with its result. */
#pragma once

#include "trial/context.h"

/* *median_ns is the time of the job as given, or NaN if it was not measured. */
ww_status explain_job(command_context *context, const command_request *typed, double *median_ns);
