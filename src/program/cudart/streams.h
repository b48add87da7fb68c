/* The calls on streams, and the host functions that are queued in them. */
#pragma once

#include "program/cudart/records.h"

/* The operation refers to *call until it is submitted. */
cudaError_t host_function_prepare(const struct cudaHostNodeParams *call, operation *next);
