/* A launch's accesses against those of other streams, and of a host that has not waited for it. */
#include "check/observers/observers.h"

/* A write over another stream's, which is a race if the value changes. */
typedef struct overwrite {
    bool is_pending;
    stream_conflict conflict;
    unsigned char before[WIDEST_ACCESS_BYTES];
} overwrite;

static bool is_needed(const checked_launch *launch)
{
    return launch->work != NULL;
}

static bool on_access(block_runner *runner, void *state, const memory_event *event)
{
    const checked_launch *launch = runner->launch;
    overwrite *write = state;
    used_range use = {launch->global->registry,
                      runner_array(runner, event)->record,
                      event->offset_bytes,
                      event->size_bytes,
                      event->access.kind,
                      event->access.code,
                      event->access.kind == CPU_ATOMIC || event->access.is_volatile};
    if (stream_history_use(launch->streams, launch->work, &use, &write->conflict)) {
        write->is_pending = true;
        memcpy(write->before, event->address, smaller(event->size_bytes, sizeof write->before));
    }
    return true;
}

static void on_access_done(block_runner *runner, void *state, const memory_event *event)
{
    const checked_launch *launch = runner->launch;
    overwrite *write = state;
    if (write->is_pending && memcmp(write->before, event->address,
                                    smaller(event->size_bytes, sizeof write->before)) != 0)
        stream_history_add(launch->streams, launch->global->registry, &write->conflict);
    write->is_pending = false;
}

const observer stream_races_observer = {.state_bytes = sizeof(overwrite),
                                        .modes = WATCH_ALL,
                                        .is_needed = is_needed,
                                        .spaces = 1U << SPACE_GLOBAL,
                                        .access = on_access,
                                        .access_done = on_access_done};
