/* Bringing arrays in host memory to a device for one launch, and back. */
#include "runtime/host_arrays.h"

#include <string.h>

enum { TINY_BYTES = 64 << 10, MAPPED_STEP_BYTES = 256, WIDEST_ACCESS_BYTES = 32 };

static uintptr_t start_of(const host_use *use)
{
    return (uintptr_t)use->array->pointer;
}

static uintptr_t end_of(const host_use *use)
{
    return start_of(use) + array_bytes(use->array);
}

static bool may_be_written(const host_use *use)
{
    return !use->wanted->is_const;
}

static bool is_copied_back(const host_use *use)
{
    return may_be_written(use) && use->array->transfer != WW_TRANSFER_IN;
}

ww_status array_check_use(const ww_array *array, const parameter *wanted, const char *name)
{
    if (array->transfer == WW_TRANSFER_CONST && !wanted->is_const)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is read-only, but the code may write it", name);
    if (array->transfer == WW_TRANSFER_OUT && wanted->is_const && array->count > 0)
        return FAIL(WW_ERROR_ARGUMENT, "`%s` is marked as an output, but the code only reads it",
                    name);
    return WW_OK;
}

void host_visit_add(host_visit *visit, const ww_array *array, const parameter *wanted,
                    bool may_be_mapped)
{
    if (!array->is_on_host || array->count == 0)
        return;
    host_use use = {.array = array, .wanted = wanted, .may_be_mapped = may_be_mapped};
    /* In the order of addresses, so that arrays that overlap are neighbours. */
    size_t place = visit->count++;
    for (; place > 0 && start_of(&visit->uses[place - 1]) > start_of(&use); place--)
        visit->uses[place] = visit->uses[place - 1];
    visit->uses[place] = use;
}

/* Uses that overlap, one with the next, and so share one stand-in. */
typedef struct run {
    host_use *first;
    host_use *end;
    size_t size_bytes;
} run;

static run run_from(host_use *first, const host_use *limit)
{
    uintptr_t end = end_of(first);
    host_use *next = first + 1;
    for (; next < limit && start_of(next) < end; next++)
        end = larger(end, end_of(next));
    return (run){first, next, end - start_of(first)};
}

static bool is_usable_in_place(ww_device *device, run uses)
{
    for (const host_use *use = uses.first; use < uses.end; use++)
        if (start_of(use) % parameter_pointee_alignment(use->wanted) != 0 ||
            may_be_written(use) != is_copied_back(use))
            return false;
    return host_memory_is_reachable(device, uses.first->array->pointer, uses.size_bytes);
}

typedef struct mapped_room {
    void *block; /* taken when first needed */
    size_t used_bytes;
} mapped_room;

static ww_status find_stand_in(ww_device *device, run uses, mapped_room *room)
{
    /* Within a run the distances are fixed, so the host's alignment is the one that suits all. */
    size_t lead_bytes = uses.end - uses.first > 1 ? start_of(uses.first) % WIDEST_ACCESS_BYTES : 0;
    size_t size_bytes = lead_bytes + uses.size_bytes;
    bool is_mapped = size_bytes <= smaller(TINY_BYTES, MAPPED_BLOCK_BYTES - room->used_bytes);
    for (const host_use *use = uses.first; use < uses.end; use++)
        is_mapped &= use->may_be_mapped;
    char *memory;
    if (is_mapped) {
        if (!room->block)
            WW_TRY(mapped_take(device, &room->block));
        memory = (char *)room->block + room->used_bytes;
        room->used_bytes += round_up(size_bytes, MAPPED_STEP_BYTES);
    } else {
        WW_TRY(pool_take(device, &size_bytes, &uses.first->pooled));
        uses.first->pooled_bytes = size_bytes;
        memory = uses.first->pooled;
    }
    for (host_use *use = uses.first; use < uses.end; use++) {
        use->stand_in = memory + lead_bytes + (start_of(use) - start_of(uses.first));
        use->is_mapped = is_mapped;
    }
    return WW_OK;
}

static ww_status copy_in(ww_device *device, const host_use *use, unsigned char *packed)
{
    memcpy(packed + use->wanted->offset_bytes, &use->stand_in, sizeof use->stand_in);
    const ww_array *array = use->array;
    if (array->transfer == WW_TRANSFER_OUT)
        return WW_OK;
    if (!use->is_mapped)
        return staging_upload(device, use->stand_in, array->pointer, array_bytes(array));
    memcpy(use->stand_in, array->pointer, array_bytes(array));
    return WW_OK;
}

static ww_status copy_back(ww_device *device, const host_use *use)
{
    const ww_array *array = use->array;
    if (!use->is_mapped)
        return staging_download(device, array->pointer, use->stand_in, array_bytes(array));
    memcpy(array->pointer, use->stand_in, array_bytes(array));
    return WW_OK;
}

static ww_status bring_in(host_visit *visit, ww_device *device, mapped_room *room,
                          unsigned char *packed)
{
    const host_use *limit = visit->uses + visit->count;
    for (host_use *next = visit->uses; next < limit;) {
        run uses = run_from(next, limit);
        next = uses.end;
        if (is_usable_in_place(device, uses))
            continue;
        WW_TRY(find_stand_in(device, uses, room));
        for (const host_use *use = uses.first; use < uses.end; use++)
            WW_TRY(copy_in(device, use, packed));
    }
    return WW_OK;
}

ww_status host_visit_launch(host_visit *visit, ww_kernel *kernel, const launch_shape *shape,
                            unsigned char *packed, const ww_stream *stream)
{
    launch_request request = {shape, packed, ww_stream_handle(stream), NULL, NULL};
    if (visit->count == 0)
        return kernel_launch(kernel, &request);
    ww_device *device = kernel->device;
    mapped_room room = {0};
    ww_status status = bring_in(visit, device, &room, packed);
    if (status == WW_OK)
        status = kernel_launch(kernel, &request);
    if (status == WW_OK)
        status = stream_wait(device, stream);
    const host_use *limit = visit->uses + visit->count;
    for (const host_use *use = visit->uses; status == WW_OK && use < limit; use++)
        if (use->stand_in && is_copied_back(use))
            status = copy_back(device, use);
    for (const host_use *use = visit->uses; use < limit; use++)
        if (use->pooled_bytes > 0)
            pool_give(device, use->pooled, use->pooled_bytes);
    if (room.block)
        mapped_give(device, room.block);
    return status;
}
