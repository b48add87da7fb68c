/* Device memory kept for reuse, so that steady work never asks the driver for any. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "base/list.h"

#include <pthread.h>
#include <warpwatch/device.h>

typedef struct pool_block {
    void *pointer;
    size_t size_bytes;
    bool is_fenced; /* from the back end's allocate_fenced() */
} pool_block;

typedef struct memory_pool {
    pthread_mutex_t lock;
    LIST(pool_block) idle; /* oldest first */
    size_t idle_bytes;
} memory_pool;

/* Rounds *size_bytes up to the size really taken, which pool_give() needs back. */
ww_status pool_take(ww_device *device, size_t *size_bytes, void **pointer);
void pool_give(ww_device *device, void *pointer, size_t size_bytes);

/* The same for a block whose size and kind the caller has set. */
ww_status pool_take_block(ww_device *device, pool_block *block);
void pool_give_block(ww_device *device, pool_block block);

/* Returns all idle memory to the device. */
void pool_drain(ww_device *device);

#endif
