/* The types that arguments such as `arg0:f32=uniform` give to the parameters of compiled code. */
#pragma once

#include "options/request.h"
#include "source/signature/signature.h"

/* Moves each type from an argument's name into its `declared_type`, and gives the parameters their
 * types. The launch's own arguments come before the job's, whose types must have been read. */
ww_status compiled_read_types(command_request *own, const command_request *of_job,
                              kernel_signature *signature);
