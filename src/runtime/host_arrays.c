/* Bringing arrays in host memory to a device for one launch, and back. */
#include "runtime/host_arrays.h"

#include "runtime/kernel.h"
#include "runtime/pool.h"
#include "runtime/staging.h"

#include <string.h>

enum { TINY_BYTES = 64 << 10, MAPPED_STEP_BYTES = 256, WIDEST_ACCESS_BYTES = 32 };

/* On each side of a stand-in that has no fences. */
enum { GUARD_BYTES = 512 };
_Static_assert(2 * GUARD_BYTES * MOST_PARAMETERS <= MAPPED_BLOCK_BYTES, "a block holds all views");

enum { PERIOD_BYTES = 2 };

/* Repeated, these two bytes are a number from 0.125 to 2 in every floating-point type, so adding to
 * it and scaling it show, as they would not with a NaN or a zero. */
static char pattern_at(const guard_zone *zone, size_t ordinal, size_t offset_bytes)
{
    bool is_high_byte = ((uintptr_t)zone->place + offset_bytes) % PERIOD_BYTES;
    return (char)(is_high_byte ? 0x3f : 0xc0 + ordinal % 63);
}

/* Zones with different ordinals hold different values, so that copying one into another shows. The
 * copies to and from the device are queued on the default stream. */
static ww_status guard_zone_fill(ww_device *device, const guard_zone *zone, size_t ordinal)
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

static ww_status guard_zone_fetch(ww_device *device, const guard_zone *zone)
{
    if (zone->view == zone->place)
        return WW_OK;
    return device->backend->copy(device->state, zone->view, zone->place, zone->size_bytes, NULL);
}

/* Once the fetch has ended: the place of the first byte that changed, or NULL. */
static const char *guard_zone_find_change(const guard_zone *zone, size_t ordinal)
{
    size_t size_bytes = zone->size_bytes;
    bool repeats = size_bytes > PERIOD_BYTES &&
                   memcmp(zone->view, zone->view + PERIOD_BYTES, size_bytes - PERIOD_BYTES) == 0;
    for (size_t i = 0; i < (repeats ? PERIOD_BYTES : size_bytes); i++)
        if (zone->view[i] != pattern_at(zone, ordinal, i))
            return zone->place + i;
    return NULL;
}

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

void host_visit_begin(host_visit *visit, bool is_guarded)
{
    visit->is_guarded = is_guarded;
    visit->count = 0;
}

void host_visit_add(host_visit *visit, const ww_array *array, const parameter *wanted,
                    bool may_be_mapped)
{
    /* An empty array can be overrun too. */
    if (!array->is_on_host || !array->pointer || (array->count == 0 && !visit->is_guarded))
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

typedef struct mapped_room {
    void *block; /* taken when first needed */
    size_t used_bytes;
} mapped_room;

/* One launch's work on a visit. */
typedef struct transfer {
    host_visit *visit;
    ww_device *device;
    mapped_room tiny_arrays;
    mapped_room guard_views;
} transfer;

static ww_status take_room(ww_device *device, mapped_room *room, size_t size_bytes, char **memory)
{
    if (!room->block)
        WW_TRY(mapped_take(device, &room->block));
    *memory = (char *)room->block + room->used_bytes;
    room->used_bytes += round_up(size_bytes, MAPPED_STEP_BYTES);
    return WW_OK;
}

static bool is_usable_in_place(const transfer *work, run uses)
{
    bool needs_no_copy = work->device->info.is_host && !work->visit->is_guarded;
    for (const host_use *use = uses.first; use < uses.end; use++) {
        if (start_of(use) % parameter_pointee_alignment(use->wanted) != 0 ||
            may_be_written(use) != is_copied_back(use))
            return false;
        needs_no_copy &= use->array->transfer != WW_TRANSFER_OUT;
    }
    return needs_no_copy ||
           host_memory_is_pinned(work->device, uses.first->array->pointer, uses.size_bytes);
}

/* Within a run the distances are fixed, so the host's alignment is the one that suits all. */
static size_t lead_bytes_of(run uses)
{
    return uses.end - uses.first > 1 ? start_of(uses.first) % WIDEST_ACCESS_BYTES : 0;
}

/* The run ends as near the fence as its alignment allows, and guard zones take up the rest. */
static ww_status place_between_fences(transfer *work, run uses, char **start)
{
    size_t lead_bytes = lead_bytes_of(uses);
    size_t size_bytes = round_up(lead_bytes + uses.size_bytes, WIDEST_ACCESS_BYTES);
    uses.first->pooled = (pool_block){.size_bytes = size_bytes, .is_fenced = true};
    WW_TRY(pool_take(work->device, &uses.first->pooled));
    char *block = uses.first->pooled.pointer;
    char *fence = block + uses.first->pooled.size_bytes;
    *start = fence - size_bytes + lead_bytes;
    char *end = *start + uses.size_bytes;
    uses.first->guards[0] = (guard_zone){block, block, (size_t)(*start - block)};
    uses.first->guards[1] = (guard_zone){end, end, (size_t)(fence - end)};
    return WW_OK;
}

static ww_status place_without_fences(transfer *work, run uses, char **start)
{
    size_t guard_bytes = 0;
    bool is_mapped = true;
    for (const host_use *use = uses.first; use < uses.end; use++) {
        is_mapped &= use->may_be_mapped;
        if (work->visit->is_guarded && may_be_written(use))
            guard_bytes = GUARD_BYTES;
    }
    size_t size_bytes = lead_bytes_of(uses) + uses.size_bytes;
    is_mapped &= size_bytes <= TINY_BYTES;
    size_bytes += 2 * guard_bytes;
    is_mapped &= size_bytes <= MAPPED_BLOCK_BYTES - work->tiny_arrays.used_bytes;
    char *memory;
    if (is_mapped) {
        WW_TRY(take_room(work->device, &work->tiny_arrays, size_bytes, &memory));
    } else {
        uses.first->pooled.size_bytes = size_bytes;
        WW_TRY(pool_take(work->device, &uses.first->pooled));
        memory = uses.first->pooled.pointer;
    }
    for (host_use *use = uses.first; use < uses.end; use++)
        use->is_mapped = is_mapped;
    *start = memory + guard_bytes + lead_bytes_of(uses);
    char *const places[] = {*start - guard_bytes, *start + uses.size_bytes};
    for (size_t side = 0; guard_bytes > 0 && side < COUNT_OF(places); side++) {
        char *view = places[side];
        if (!is_mapped)
            WW_TRY(take_room(work->device, &work->guard_views, guard_bytes, &view));
        uses.first->guards[side] = (guard_zone){places[side], view, guard_bytes};
    }
    return WW_OK;
}

static ww_status poison(ww_device *device, const host_use *use)
{
    unsigned char value = element_poison_byte(use->array->type);
    if (!use->is_mapped && use->array->count > 0)
        return device->backend->set_bytes(device->state, use->stand_in, value,
                                          array_bytes(use->array));
    memset(use->stand_in, value, array_bytes(use->array));
    return WW_OK;
}

static ww_status copy_in(ww_device *device, const host_use *use)
{
    const ww_array *array = use->array;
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

static ww_status bring_in_run(transfer *work, run uses, unsigned char *packed)
{
    ww_device *device = work->device;
    char *start = NULL;
    WW_TRY(work->visit->is_guarded && device->backend->allocate_fenced
               ? place_between_fences(work, uses, &start)
               : place_without_fences(work, uses, &start));
    for (size_t side = 0; side < COUNT_OF(uses.first->guards); side++)
        WW_TRY(guard_zone_fill(device, &uses.first->guards[side],
                               (size_t)(uses.first - work->visit->uses)));
    /* Poison goes first, as an input may overlap an output. */
    for (host_use *use = uses.first; use < uses.end; use++) {
        use->stand_in = start + (start_of(use) - start_of(uses.first));
        memcpy(packed + use->wanted->offset_bytes, &use->stand_in, sizeof use->stand_in);
        if (use->array->transfer == WW_TRANSFER_OUT)
            WW_TRY(poison(device, use));
    }
    for (const host_use *use = uses.first; use < uses.end; use++)
        if (use->array->transfer != WW_TRANSFER_OUT)
            WW_TRY(copy_in(device, use));
    return WW_OK;
}

static ww_status bring_in(transfer *work, unsigned char *packed)
{
    const host_use *limit = work->visit->uses + work->visit->count;
    for (host_use *next = work->visit->uses; next < limit;) {
        run uses = run_from(next, limit);
        next = uses.end;
        if (!is_usable_in_place(work, uses))
            WW_TRY(bring_in_run(work, uses, packed));
    }
    return WW_OK;
}

static ww_status wait_for_launch(const transfer *work, const ww_stream *stream)
{
    if (!work->guard_views.block)
        return stream_wait(work->device, stream);
    if (stream)
        WW_TRY(stream_wait(work->device, stream));
    for (size_t i = 0; i < work->visit->count; i++)
        for (size_t side = 0; side < COUNT_OF(work->visit->uses[i].guards); side++)
            WW_TRY(guard_zone_fetch(work->device, &work->visit->uses[i].guards[side]));
    return stream_wait(work->device, NULL);
}

static void release(const transfer *work)
{
    for (size_t i = 0; i < work->visit->count; i++)
        if (work->visit->uses[i].pooled.pointer)
            pool_give(work->device, work->visit->uses[i].pooled);
    if (work->tiny_arrays.block)
        mapped_give(work->device, work->tiny_arrays.block);
    if (work->guard_views.block)
        mapped_give(work->device, work->guard_views.block);
}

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

static ww_status fail_at(const host_use *use, const char *kernel_name, const char *verb,
                         const void *address)
{
    long long size = (long long)array_item_bytes(use->array, use->wanted);
    long long offset = (long long)((uintptr_t)address - (uintptr_t)use->stand_in);
    long long index = offset / size - (offset % size < 0);
    size_t count = array_bytes(use->array) / (size_t)size;
    return FAIL(WW_ERROR_FAULT,
                "%s() %s %s[%lld], but the array has %zu element%s\n"
                "  check the kernel's bounds and the grid; nothing was copied back to the host",
                kernel_name, verb, use->wanted->name, index, count, count == 1 ? "" : "s");
}

/* For a launch that has ended with `status`. Fails if a guard zone has changed, or if
 * `fault_address`, which may be NULL, is near an array's stand-in. Otherwise returns `status`. */
static ww_status overruns_report(const host_visit *visit, const char *kernel_name,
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

ww_status host_visit_launch(host_visit *visit, ww_kernel *kernel, const launch_shape *shape,
                            unsigned char *packed, const ww_stream *stream)
{
    const void *fault_address = NULL;
    launch_request request = {.shape = shape,
                              .parameters = packed,
                              .stream = ww_stream_handle(stream),
                              .fault_address = visit->is_guarded ? &fault_address : NULL};
    if (visit->count == 0)
        return kernel_launch(kernel, &request);
    transfer work = {.visit = visit, .device = kernel->device};
    ww_status status = bring_in(&work, packed);
    if (status == WW_OK)
        status = kernel_launch(kernel, &request);
    if (status == WW_OK)
        status = wait_for_launch(&work, stream);
    if (status == WW_OK || fault_address)
        status = overruns_report(visit, kernel->signature.name, fault_address, status);
    for (size_t i = 0; status == WW_OK && i < visit->count; i++)
        if (visit->uses[i].stand_in && is_copied_back(&visit->uses[i]))
            status = copy_back(work.device, &visit->uses[i]);
    /* Copies that were queued before a failure still use the memory. */
    if (status != WW_OK && work.guard_views.block)
        work.device->backend->stream_synchronize(work.device->state, NULL);
    release(&work);
    return status;
}
