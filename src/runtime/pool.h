/* Device memory kept for reuse, so that steady work never asks the driver for any. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "base/list.h"

#include <pthread.h>
#include <warpwatch/device.h>

typedef struct idle_block {
    void *pointer;
    size_t size_bytes;
} idle_block;

typedef struct memory_pool {
    pthread_mutex_t lock;
    LIST(idle_block) idle; /* oldest first */
    size_t idle_bytes;
} memory_pool;

/* Rounds *size_bytes up to the size really taken, which pool_give() needs back. */
ww_status pool_take(ww_device *device, size_t *size_bytes, void **pointer);
void pool_give(ww_device *device, void *pointer, size_t size_bytes);

/* Returns all idle memory to the device. */
void pool_drain(ww_device *device);

#endif
