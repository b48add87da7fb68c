/* The bytes just before and after a host array's stand-in, in which a stray write shows. */
#pragma once

#include "runtime/runtime.h"

/* Zeroed is no zone. */
typedef struct guard_zone {
    char *place; /* as the kernel sees it */
    char *view;  /* as the host does: the same, or else pinned memory for a copy */
    size_t size_bytes;
} guard_zone;

/* Zones with different ordinals hold different values, so that copying one into another shows. The
 * copies to and from the device are queued on the default stream. */
ww_status guard_zone_fill(ww_device *device, const guard_zone *zone, size_t ordinal);
ww_status guard_zone_fetch(ww_device *device, const guard_zone *zone);

/* Once the fetch has ended: the place of the first byte that changed, or NULL. */
const char *guard_zone_find_change(const guard_zone *zone, size_t ordinal);
