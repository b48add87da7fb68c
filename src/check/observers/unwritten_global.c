/* Reads of a program's device memory that no copy, memset or kernel has written. */
#include "check/observers/observers.h"

static bool is_needed(const checked_launch *launch)
{
    return launch->global->registry != NULL;
}

/* For `target[i] = source[i]` with structs, the write's hook comes just before the read's. */
static bool is_struct_copy(const block_runner *runner, const memory_event *read)
{
    const memory_event *write = &runner->unfinished;
    return write->array && write->access.kind == CPU_WRITE && write->may_be_unaligned &&
           read->may_be_unaligned && write->size_bytes == read->size_bytes;
}

/* A struct that is read whole may have padding or fields that nothing wrote, so a read counts as
 * unwritten only if all of it is. */
static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    (void)state;
    tracked_allocation *record = runner_array(runner, event)->record;
    if (event->offset_bytes + event->size_bytes <= record->written_bytes)
        return true;
    allocation_registry *registry = runner->launch->global->registry;
    if (event->access.kind != CPU_WRITE && !event->is_replacing && (runner->mode & WATCH_ALL) &&
        !allocation_is_written(registry, record, event->offset_bytes, event->size_bytes) &&
        !is_struct_copy(runner, event))
        runner_report(runner,
                      (defect){DEFECT_UNWRITTEN_GLOBAL, .array = *event->array,
                               .first = event->access, .offset_bytes = (int64_t)event->offset_bytes,
                               .access_bytes = event->size_bytes});
    if (event->access.kind != CPU_READ)
        allocation_mark_written(registry, record, event->offset_bytes, event->size_bytes);
    return true;
}

const observer unwritten_global_observer = {.modes = WATCH_ALL | WATCH_BOUNDS,
                                            .is_needed = is_needed,
                                            .spaces = 1U << SPACE_GLOBAL,
                                            .access = on_access};
