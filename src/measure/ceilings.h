/* The best that a device can do: measured once, then read from the disk cache. */
#pragma once

#include "runtime/kernel.h"

typedef enum ceiling {
    CEILING_MEMORY,   /* bytes read plus written a second, in a copy */
    CEILING_FLOAT32,  /* operations a second, a multiply-add being two */
    CEILING_FLOAT64,  /* the same */
    CEILING_UPLOAD,   /* bytes a second from pinned memory */
    CEILING_DOWNLOAD, /* bytes a second to pinned memory */
    CEILING_LAUNCH,   /* nanoseconds of host time for an empty launch */
    CEILING_COUNT
} ceiling;

/* Its name in results. */
const char *ceiling_key(ceiling which);

/* With `is_fresh` it is measured again. NaN where the device has no such thing, or where an
 * attached tool would falsify it. */
ww_status ceiling_get(ww_device *device, ceiling which, bool is_fresh, double *value);
