/* The GPU that the CPU passes for: an H100's properties and limits. */
#pragma once

#include "program/cudart/records.h"

extern const struct cudaDeviceProp card;

enum { LEAST_STREAM_PRIORITY = 0, GREATEST_STREAM_PRIORITY = -5 };

/* There is one device. */
cudaError_t card_check_device(int device);
