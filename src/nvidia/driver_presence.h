/* What can be learnt of NVIDIA's driver without starting it, and without its headers. */
#pragma once

#include "base/status.h"

#include <stdbool.h>

/* Loads libcuda for good. The message tells a missing one from one that does not load. */
ww_status driver_open_library(void **library);

/* As in 13000, or 0 if no driver tells. */
int driver_installed_version(void);

/* Whether a user of this machine would expect a GPU: it has a driver, working or not, and
 * CUDA_VISIBLE_DEVICES does not hide every GPU. */
bool driver_is_expected_to_work(void);
