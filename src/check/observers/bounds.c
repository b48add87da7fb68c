/* Each access against its array's bounds and its own alignment. */
#include "check/observers/observers.h"

static inline bool is_aligned(const block_runner *runner, const memory_event *event)
{
    uintptr_t position = event->array->start + event->offset_bytes;
    if (event->may_be_unaligned || (position & (event->size_bytes - 1)) == 0)
        return true;
    /* A struct of two doubles is one access too, but needs only their alignment. */
    size_t item_bytes = event->array->item_bytes;
    return runner->launch->has_structs && (item_bytes == 0 || item_bytes >= sizeof(double)) &&
           position % sizeof(double) == 0;
}

/* Whether the host survives a stray access, and nothing of value is overwritten. */
static bool make_harmless(const memory_event *event)
{
    const region *array = event->array;
    uintptr_t position = array->start + event->offset_bytes;
    if (array->space != SPACE_GLOBAL && !space_is_shared(array->space))
        return false;
    size_t reach_bytes =
        array->space == SPACE_GLOBAL ? MARGIN_BYTES - HARMLESS_BYTES : HARMLESS_BYTES;
    if (event->size_bytes < HARMLESS_BYTES && region_distance(array, position) < reach_bytes)
        return true;
    return array->space == SPACE_GLOBAL && global_memory_open(position, event->size_bytes);
}

static inline bool is_freed(const block_runner *runner, const memory_event *event)
{
    const tracked_allocation *record =
        event->array->space == SPACE_GLOBAL ? runner_array(runner, event)->record : NULL;
    return record && record->freed_site != 0;
}

static __attribute__((noinline)) void report(block_runner *runner, const memory_event *event,
                                             bool is_inside)
{
    defect_kind kind = is_inside ? DEFECT_MISALIGNED : DEFECT_OUT_OF_BOUNDS;
    if (event->array->space == SPACE_HOST)
        kind = DEFECT_HOST_POINTER;
    else if (is_inside && is_freed(runner, event))
        kind = DEFECT_USE_AFTER_FREE;
    runner_report(runner, (defect){kind, .array = *event->array, .first = event->access,
                                   .offset_bytes = (int64_t)event->offset_bytes,
                                   .access_bytes = event->size_bytes});
    if (is_freed(runner, event) || !is_aligned(runner, event) || !make_harmless(event))
        runner_stop_thread(runner);
}

static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    (void)state;
    size_t array_bytes = event->array->size_bytes;
    bool is_inside = event->offset_bytes <= array_bytes &&
                     event->size_bytes <= array_bytes - event->offset_bytes;
    if (is_inside && is_aligned(runner, event) && !is_freed(runner, event))
        return true;
    report(runner, event, is_inside);
    return false;
}

const observer bounds_observer = {.modes = WATCH_ALL | WATCH_BOUNDS | WATCH_REPLAY | WATCH_COUNTS,
                                  .spaces = 1U << SPACE_NONE | 1U << SPACE_HOST | DEVICE_SPACES |
                                            SHARED_SPACES,
                                  .access = on_access};
