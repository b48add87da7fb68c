/* The bytes just before and after a host array's stand-in, in which a stray write shows. */
#include "runtime/guard_zones.h"

#include <string.h>

enum { PERIOD_BYTES = 2 };

/* Repeated, these two bytes are a number from 0.125 to 2 in every floating-point type, so adding to
 * it and scaling it show, as they would not with a NaN or a zero. */
static char pattern_at(const guard_zone *zone, size_t ordinal, size_t offset_bytes)
{
    bool is_high_byte = ((uintptr_t)zone->place + offset_bytes) % PERIOD_BYTES;
    return (char)(is_high_byte ? 0x3f : 0xc0 + ordinal % 63);
}

ww_status guard_zone_fill(ww_device *device, const guard_zone *zone, size_t ordinal)
{
    size_t size_bytes = zone->size_bytes;
    for (size_t i = 0; i < smaller(size_bytes, PERIOD_BYTES); i++)
        zone->view[i] = pattern_at(zone, ordinal, i);
    for (size_t filled = PERIOD_BYTES; filled < size_bytes; filled *= 2)
        memcpy(zone->view + filled, zone->view, smaller(filled, size_bytes - filled));
    if (zone->view == zone->place)
        return WW_OK;
    return device->backend->copy(device->state, zone->place, zone->view, size_bytes, NULL);
}

ww_status guard_zone_fetch(ww_device *device, const guard_zone *zone)
{
    if (zone->view == zone->place)
        return WW_OK;
    return device->backend->copy(device->state, zone->view, zone->place, zone->size_bytes, NULL);
}

const char *guard_zone_find_change(const guard_zone *zone, size_t ordinal)
{
    size_t size_bytes = zone->size_bytes;
    bool repeats = size_bytes > PERIOD_BYTES &&
                   memcmp(zone->view, zone->view + PERIOD_BYTES, size_bytes - PERIOD_BYTES) == 0;
    for (size_t i = 0; i < (repeats ? PERIOD_BYTES : size_bytes); i++)
        if (zone->view[i] != pattern_at(zone, ordinal, i))
            return zone->place + i;
    return NULL;
}
