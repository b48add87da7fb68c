/* Types for the parameters of compiled code. */
#pragma once

#include "job/import/capture.h"
#include "options/request.h"

/* Moves each type from an argument's name into its `declared_type`, and gives the parameters their
 * types. The launch's own arguments come before the job's, whose types must have been read. */
ww_status compiled_read_types(command_request *own, const command_request *of_job,
                              kernel_signature *signature);

/* Gives compiled code the parameters that the capture shows. */
ww_status capture_type_parameters(const capture *given, kernel_signature *signature);
