/* `explain`, for callers that go on with its result. */
#pragma once

#include "trial/context.h"

/* With `keeps_shape` the launch is not the user's to change, so nothing is said of it. *median_ns
 * is the time of the job as given, or NaN if it was not measured. */
ww_status explain_job(command_context *context, const command_request *typed, bool keeps_shape,
                      double *median_ns);
