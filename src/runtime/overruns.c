/* Finding that a launch strayed from its host arrays, and saying from which. */
#include "runtime/overruns.h"

static size_t distance_bytes(const host_use *use, const void *address)
{
    uintptr_t start = (uintptr_t)use->stand_in;
    uintptr_t end = start + array_bytes(use->array);
    uintptr_t place = (uintptr_t)address;
    return place < start ? start - place : larger(place, end) - end;
}

static bool is_guarded_by(const host_use *use, const host_use *owner)
{
    uintptr_t start = (uintptr_t)use->stand_in;
    return start >= (uintptr_t)owner->stand_in && start <= (uintptr_t)owner->guards[1].place;
}

/* With `owner`, only the arrays between its guard zones count. Of those that are equally near, such
 * as one array under two names, one that may be written. */
static const host_use *find_nearest(const host_visit *visit, const host_use *owner,
                                    const void *address)
{
    const host_use *nearest = owner;
    size_t least_bytes = FENCE_BYTES;
    for (const host_use *use = visit->uses; use < visit->uses + visit->count; use++) {
        if (!use->stand_in || (owner && !is_guarded_by(use, owner)))
            continue;
        size_t bytes = distance_bytes(use, address);
        if (bytes < least_bytes || (bytes == least_bytes && !use->wanted->is_const)) {
            nearest = use;
            least_bytes = bytes;
        }
    }
    return nearest;
}

/* Of what the kernel indexes. */
static size_t item_bytes(const host_use *use)
{
    const parameter *wanted = use->wanted;
    if (wanted->struct_bytes > 0)
        return wanted->struct_bytes;
    if (wanted->type == WW_TYPE_BYTES && wanted->lanes <= 1)
        return element_info(use->array->type)->size_bytes;
    return wanted->lanes * element_info(wanted->type)->size_bytes;
}

static ww_status fail_at(const host_use *use, const char *kernel_name, const char *verb,
                         const void *address)
{
    long long size = (long long)item_bytes(use);
    long long offset = (long long)((uintptr_t)address - (uintptr_t)use->stand_in);
    long long index = offset / size - (offset % size < 0);
    size_t count = array_bytes(use->array) / (size_t)size;
    return FAIL(WW_ERROR_FAULT,
                "%s() %s %s[%lld], but the array has %zu element%s\n"
                "  check the kernel's bounds and the grid; nothing was copied back to the host",
                kernel_name, verb, use->wanted->name, index, count, count == 1 ? "" : "s");
}

ww_status overruns_report(const host_visit *visit, const char *kernel_name,
                          const void *fault_address, ww_status status)
{
    for (size_t i = 0; i < visit->count; i++) {
        const host_use *owner = &visit->uses[i];
        for (size_t side = 0; side < COUNT_OF(owner->guards); side++) {
            const char *change = guard_zone_find_change(&owner->guards[side], i);
            if (change)
                return fail_at(find_nearest(visit, owner, change), kernel_name, "wrote", change);
        }
    }
    const host_use *nearest = fault_address ? find_nearest(visit, NULL, fault_address) : NULL;
    return nearest ? fail_at(nearest, kernel_name, "accessed", fault_address) : status;
}
