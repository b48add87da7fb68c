/* The call site of each call that makes work for a GPU, or waits for it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* By the name of a call of the runtime or the driver. */
bool sites_are_for(const char *call);

/* On the thread that makes the call. Of calls that share a correlation, the first counts. */
void sites_record(uint64_t correlation);
