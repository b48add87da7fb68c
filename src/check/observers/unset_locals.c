/* Reads of a local variable that nothing has set. Its declaration fills it with a pattern, and a
 * read that finds only that is logged. A replay then shows whether the value matters. */
#include "check/observers/observers.h"
#include "check/replay_requests.h"

#include <string.h>

enum { VARIABLES_IN_A_THREAD = 32 };

typedef struct thread_variables {
    size_t count;
    local_variable variables[VARIABLES_IN_A_THREAD];
} thread_variables;

/* Each thread has the same stack in every block, so what it declared is never forgotten. */
typedef struct declared_locals {
    uint64_t step;
    size_t read_count;
    uint32_t read[MOST_REPLAYS]; /* the declarations of those that this block read unset */
    thread_variables threads[MOST_THREADS];
} declared_locals;

static void begin_block(block_runner *runner, void *state)
{
    declared_locals *locals = state;
    for (size_t i = 0; locals->step != runner->launch->step && i < MOST_THREADS; i++)
        if (locals->threads[i].count > 0)
            locals->threads[i].count = 0;
    locals->step = runner->launch->step;
    locals->read_count = 0;
}

static void end_block(block_runner *runner, void *state, bool is_stuck)
{
    (void)is_stuck;
    const declared_locals *locals = state;
    for (size_t i = 0; (runner->mode & WATCH_ALL) && i < locals->read_count; i++)
        replay_request(runner, locals->read[i]);
}

static void note_read(declared_locals *locals, uint32_t declaration)
{
    for (size_t i = 0; i < locals->read_count; i++)
        if (locals->read[i] == declaration)
            return;
    if (locals->read_count < MOST_REPLAYS)
        locals->read[locals->read_count++] = declaration;
}

static bool holds(const local_variable *declared, const unsigned char *address)
{
    return (uintptr_t)address - (uintptr_t)declared->address < declared->size_bytes;
}

/* In a replay, the other variables are zero, which does the least harm. */
static unsigned char fill_of(const checked_launch *launch, const local_variable *declared)
{
    if (launch->replayed_declaration == 0)
        return UNSET_FILL;
    return declared->declaration == launch->replayed_declaration ? launch->unset_fill : 0;
}

/* A variable replaces those that lay where it does. */
static void on_declare(block_runner *runner, void *state, unsigned thread, local_variable declared)
{
    memset(declared.address, fill_of(runner->launch, &declared), declared.size_bytes);
    thread_variables *own = &((declared_locals *)state)->threads[thread];
    size_t kept = 0;
    for (const local_variable *old = own->variables; old < own->variables + own->count; old++)
        if (!holds(old, declared.address) && !holds(&declared, old->address))
            own->variables[kept++] = *old;
    kept = smaller(kept, VARIABLES_IN_A_THREAD - 1);
    own->variables[kept] = declared;
    own->count = kept + 1;
}

static bool is_pattern(const unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes[i] != UNSET_FILL)
            return false;
    return true;
}

/* The first of the read's parts of this size that holds the pattern, or NULL. */
static const unsigned char *find_unset_part(const memory_event *read, size_t part_bytes)
{
    for (size_t offset = 0; offset + part_bytes <= read->size_bytes; offset += part_bytes)
        if (is_pattern(read->address + offset, part_bytes))
            return read->address + offset;
    return NULL;
}

/* A struct that is read whole may have padding or spare fields, so all of it must be unset. */
static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    if (event->access.kind == CPU_WRITE ||
        !find_unset_part(event, smaller(event->size_bytes, sizeof(uint32_t))))
        return true;
    const thread_variables *own = &((declared_locals *)state)->threads[event->access.thread];
    for (const local_variable *each = own->variables; each < own->variables + own->count; each++) {
        if (!holds(each, event->address))
            continue;
        size_t part_bytes =
            each->lane_bytes ? smaller(each->lane_bytes, event->size_bytes) : event->size_bytes;
        const unsigned char *unset = find_unset_part(event, part_bytes);
        if (!unset)
            continue;
        defect found = {DEFECT_UNSET_LOCAL_READ,
                        .array = {.space = SPACE_LOCAL, .size_bytes = each->size_bytes},
                        .first = event->access,
                        .second.code = each->declaration,
                        .offset_bytes = unset - each->address,
                        .access_bytes = part_bytes};
        FORMAT(found.array.name, "%s", each->name);
        runner_report(runner, found);
        note_read(state, each->declaration);
        runner->has_unset_read |= runner->mode != WATCH_REPLAY ||
                                  each->declaration == runner->launch->replayed_declaration;
    }
    return true;
}

const observer unset_locals_observer = {.state_bytes = sizeof(declared_locals),
                                        .modes = WATCH_ALL | WATCH_REPLAY,
                                        .spaces = 1U << SPACE_LOCAL,
                                        .begin_block = begin_block,
                                        .end_block = end_block,
                                        .access = on_access,
                                        .declare = on_declare};
