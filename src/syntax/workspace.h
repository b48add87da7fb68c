/* The memory of one reading of a kernel, and the way out of it. Most code cannot be read or changed
 * safely, and any step may find that out. So a refusal jumps to the reading's start, which frees
 * everything at once. */
#pragma once

#include "base/list.h"
#include "base/text.h"

#include <setjmp.h>

/* Zeroed is empty. Its owner calls setjmp(escape) before any use. */
typedef struct workspace {
    jmp_buf escape;
    LIST(void *) blocks;
    size_t used_bytes;
    size_t steps;
    char reason[256]; /* of a refusal */
    int line;
} workspace;

_Noreturn void workspace_refuse(workspace *space, int line, const char *format, ...) PRINTF_LIKE(3);
void workspace_free(workspace *space);

/* Counts a step of work whose amount the input decides, and refuses once there are too many. */
void workspace_step(workspace *space);

/* Zeroed. */
void *workspace_allocate(workspace *space, size_t size_bytes);
const char *workspace_format(workspace *space, const char *format, ...) PRINTF_LIKE(2);

void workspace_grow(workspace *space, void *items_address, size_t *capacity, size_t count,
                    size_t item_bytes);

/* LIST_PUSH for a list that lives in the workspace. */
#define APPEND(space, list, value)                                                                 \
    (workspace_grow(space, &(list)->items, &(list)->capacity, (list)->count,                       \
                    sizeof(*(list)->items)),                                                       \
     (list)->items[(list)->count] = (value), (void)(list)->count++)
