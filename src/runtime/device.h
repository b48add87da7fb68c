/* Choosing and opening a device. */
#pragma once

#include "runtime/runtime.h"

const backend *backend_for(const device_info *info);

/* Chooses as ww_device_open() does, without opening. When "auto" finds no GPU, `why_not_gpu`
 * gets the reason; it may be NULL. */
ww_status device_find(const char *name, device_info *info, text *why_not_gpu);
ww_status device_open(const device_info *info, ww_device **device);
