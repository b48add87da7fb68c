/* Reads of shared memory that no thread of the block has written. */
#include "check/observers/observers.h"

#include <string.h>

typedef struct written_array {
    unsigned char *flags; /* one for each byte */
    uint32_t block_start; /* of the block that they are about */
} written_array;

typedef LIST(written_array) written_arrays;

/* A module may have the arrays of many kernels, so each is cleared when a block first uses it. */
static unsigned char *flags_of(const block_runner *runner, written_arrays *written,
                               const memory_event *event)
{
    while (written->count <= event->array_number)
        if (LIST_PUSH(written, (written_array){0}) != WW_OK)
            abort();
    written_array *array = &written->items[event->array_number];
    if (array->block_start != runner->order->block_start) {
        if (!array->flags && !(array->flags = malloc(CPU_MAX_SHARED_BYTES)))
            abort();
        memset(array->flags, 0, event->array->size_bytes);
        array->block_start = runner->order->block_start;
    }
    return array->flags + event->offset_bytes;
}

/* A struct that is read whole may have padding or fields that nothing wrote, so a read counts as
 * unwritten only if all of it is. */
static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    unsigned char *flags = flags_of(runner, state, event);
    if (event->access.kind != CPU_WRITE && !event->is_replacing && !*flags &&
        !memchr(flags, true, event->size_bytes))
        runner_report(runner,
                      (defect){DEFECT_UNWRITTEN, .array = *event->array, .first = event->access,
                               .offset_bytes = (int64_t)event->offset_bytes,
                               .access_bytes = event->size_bytes});
    if (event->access.kind != CPU_READ)
        memset(flags, true, event->size_bytes);
    return true;
}

const observer unwritten_shared_observer = {.state_bytes = sizeof(written_arrays),
                                            .modes = WATCH_ALL,
                                            .spaces = SHARED_SPACES,

                                            .access = on_access};
