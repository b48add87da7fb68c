/* A digest of all that a block writes to global memory, and where, for comparing replays. */
#include "base/cache.h"
#include "check/observers/observers.h"

static void on_access_done(block_runner *runner, void *state, const memory_event *event)
{
    (void)state;
    if (event->access.kind == CPU_READ)
        return;
    cache_key digest = {{runner->write_digest, (uintptr_t)event->address}};
    cache_key_add(&digest, event->address, event->size_bytes);
    runner->write_digest = digest.words[0];
}

const observer write_digest_observer = {
    .modes = WATCH_REPLAY, .spaces = DEVICE_SPACES, .access_done = on_access_done};
