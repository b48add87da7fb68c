/* The memory of one reading of a kernel, and the way out of it. */
#include "syntax/workspace.h"

#include <stdio.h>
#include <string.h>

enum { MOST_BYTES = 64 << 20, MOST_STEPS = 20000000 };

void workspace_refuse(workspace *space, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(space->reason, sizeof space->reason, format, arguments);
    va_end(arguments);
    space->line = line;
    longjmp(space->escape, 1);
}

void workspace_free(workspace *space)
{
    FOR_EACH (void *, block, space->blocks)
        free(*block);
    free(space->blocks.items);
}

void workspace_step(workspace *space)
{
    if (++space->steps > MOST_STEPS)
        workspace_refuse(space, 0, "the kernel is too large to follow");
}

void *workspace_allocate(workspace *space, size_t size_bytes)
{
    space->used_bytes += size_bytes;
    void *block = space->used_bytes <= MOST_BYTES ? calloc(1, larger(size_bytes, 1)) : NULL;
    if (!block || LIST_PUSH(&space->blocks, block) != WW_OK) {
        free(block);
        workspace_refuse(space, 0, "the kernel is too large to follow");
    }
    return block;
}

const char *workspace_format(workspace *space, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *formatted = workspace_allocate(space, size);
    va_start(arguments, format);
    vsnprintf(formatted, size, format, arguments);
    va_end(arguments);
    return formatted;
}

void workspace_grow(workspace *space, void *items_address, size_t *capacity, size_t count,
                    size_t item_bytes)
{
    if (count < *capacity)
        return;
    void *old;
    memcpy(&old, items_address, sizeof old);
    *capacity = larger(2 * count, 4);
    void *grown = workspace_allocate(space, *capacity * item_bytes);
    if (count > 0)
        memcpy(grown, old, count * item_bytes);
    memcpy(items_address, &grown, sizeof grown);
}
