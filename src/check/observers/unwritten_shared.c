/* Reads of shared memory that no thread of the block has written. */
#include "check/observers/observers.h"

#include <string.h>

typedef struct written_bytes {
    LIST(unsigned char *) arrays; /* for each shared array, a flag for each byte */
} written_bytes;

static void begin_block(block_runner *runner, void *state)
{
    written_bytes *written = state;
    const region_list *shared = &runner->launch->module->shared;
    for (size_t i = 0; i < shared->count; i++) {
        if (i == written->arrays.count &&
            (LIST_PUSH(&written->arrays, malloc(CPU_MAX_SHARED_BYTES)) != WW_OK ||
             !written->arrays.items[i]))
            abort();
        memset(written->arrays.items[i], 0, shared->items[i].size_bytes);
    }
}

/* A struct that is read whole may have padding or fields that nothing wrote, so a read counts as
 * unwritten only if all of it is. */
static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    const written_bytes *written = state;
    unsigned char *flags = written->arrays.items[event->array_number] + event->offset_bytes;
    if (event->access.kind != CPU_WRITE && !*flags && !memchr(flags, true, event->size_bytes))
        runner_report(runner,
                      (defect){DEFECT_UNWRITTEN, .array = *event->array, .first = event->access,
                               .offset_bytes = (int64_t)event->offset_bytes,
                               .access_bytes = event->size_bytes});
    if (event->access.kind != CPU_READ)
        memset(flags, true, event->size_bytes);
    return true;
}

const observer unwritten_shared_observer = {.state_bytes = sizeof(written_bytes),
                                            .spaces = SHARED_SPACES,
                                            .begin_block = begin_block,
                                            .access = on_access};
