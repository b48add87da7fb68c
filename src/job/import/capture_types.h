/* The parameters of a captured kernel that has no source. */
#pragma once

#include "job/import/capture.h"

/* Gives compiled code the parameters that the capture shows. */
ww_status capture_type_parameters(const capture *given, kernel_signature *signature);
