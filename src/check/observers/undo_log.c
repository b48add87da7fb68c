/* What a block's writes to global memory replace, so that a replay can start where it did. */
#include "check/observers/observers.h"
#include "check/replay_requests.h"

enum { MOST_UNDO_BYTES = 64 << 20 };

static bool is_needed(const checked_launch *launch)
{
    return launch->module->watches_locals && launch->log->verdict_count < MOST_REPLAYS;
}

static void begin_block(block_runner *runner, void *state)
{
    (void)state;
    if (runner->overwritten.failed)
        text_free(&runner->overwritten);
    text_clear(&runner->overwritten);
}

static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    (void)state;
    text *overwritten = &runner->overwritten;
    if (event->access.kind == CPU_READ || overwritten->failed)
        return true;
    undo_entry entry = {(unsigned char *)event->address, event->size_bytes};
    text_append(overwritten, entry.address, entry.size_bytes);
    text_append(overwritten, &entry, sizeof entry);
    overwritten->failed |= overwritten->size > MOST_UNDO_BYTES;
    return true;
}

/* An atomic that changed nothing may have found a lock that another block has since given back. */
static void on_access_done(block_runner *runner, void *state, const memory_event *event)
{
    (void)state;
    text *overwritten = &runner->overwritten;
    if (event->access.kind != CPU_ATOMIC || overwritten->failed)
        return;
    size_t start = overwritten->size - sizeof(undo_entry) - event->size_bytes;
    if (memcmp(overwritten->data + start, event->address, event->size_bytes) == 0)
        overwritten->size = start;
}

const observer undo_log_observer = {.modes = WATCH_ALL,
                                    .is_needed = is_needed,
                                    .spaces = DEVICE_SPACES,
                                    .begin_block = begin_block,
                                    .access = on_access,
                                    .access_done = on_access_done};
