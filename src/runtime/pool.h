/* Device memory kept for reuse, so that steady work never asks the driver for any. */
#pragma once

#include "runtime/runtime.h"

/* The caller sets the block's size and kind. The size is rounded up to what is really taken, and
 * the pointer stays NULL on failure. */
ww_status pool_take(ww_device *device, pool_block *block);
void pool_give(ww_device *device, pool_block block);

/* Returns all idle memory to the device. */
void pool_drain(ww_device *device);
