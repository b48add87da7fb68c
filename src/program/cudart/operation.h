/* Keeping an operation beyond the call that describes it. */
#pragma once

#include "program/cudart/records.h"

/* Copies what its submitter filled in, with the payload. Unless it has a site, it gets the running
 * call's. The caller frees *copy with free(). */
cudaError_t operation_copy(const operation *original, operation **copy);
