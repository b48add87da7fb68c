/* The parameters of a captured kernel that has no source. */
#ifndef JOB_IMPORT_CAPTURE_TYPES_H
#define JOB_IMPORT_CAPTURE_TYPES_H

#include "job/import/capture.h"

/* Gives compiled code the parameters that the capture shows. */
ww_status capture_type_parameters(const capture *given, kernel_signature *signature);

#endif
