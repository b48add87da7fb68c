/* Device memory kept for reuse, so that steady work never asks the driver for any. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "runtime/runtime.h"

/* Rounds *size_bytes up to the size really taken, which pool_give() needs back. */
ww_status pool_take(ww_device *device, size_t *size_bytes, void **pointer);
void pool_give(ww_device *device, void *pointer, size_t size_bytes);

/* The same for a block whose size and kind the caller has set. */
ww_status pool_take_block(ww_device *device, pool_block *block);
void pool_give_block(ww_device *device, pool_block block);

/* Returns all idle memory to the device. */
void pool_drain(ww_device *device);

#endif
