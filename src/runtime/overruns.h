/* Finding that a launch strayed from its host arrays, and saying from which. */
#ifndef RUNTIME_OVERRUNS_H
#define RUNTIME_OVERRUNS_H

#include "runtime/host_arrays.h"

/* For a launch that has ended with `status`. Fails if a guard zone has changed, or if
 * `fault_address`, which may be NULL, is near an array's stand-in. Otherwise returns `status`. */
ww_status overruns_report(const host_visit *visit, const char *kernel_name,
                          const void *fault_address, ww_status status);

#endif
