/* Pinned memory through which a device's copies of ordinary host memory go. */
#pragma once

#include "runtime/runtime.h"

void staging_create(ww_device *device);
void staging_free(ww_device *device);

/* MAPPED_BLOCK_BYTES of host memory that kernels can use in place. */
ww_status mapped_take(ww_device *device, void **block);
void mapped_give(ww_device *device, void *block);

/* Whether this memory is from ww_pinned_allocate(). */
bool host_memory_is_pinned(ww_device *device, const void *memory, size_t size_bytes);

/* Copies on the default stream. The host's memory is free for use on return. */
ww_status staging_upload(ww_device *device, void *target, const void *source, size_t size_bytes);
ww_status staging_download(ww_device *device, void *target, const void *source, size_t size_bytes);
