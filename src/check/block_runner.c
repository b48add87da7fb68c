#include "check/block_runner.h"

void watcher_report(const watcher *watch, defect found)
{
    /* Anything else may be only because that thread is missing. */
    if (watch->has_stopped_thread && !defect_is_stray_access(found.kind))
        return;
    defect_log *log = watch->launch->log;
    if (log->undefined[0] && (defect_is_stray_access(found.kind) || defect_is_race(&found) ||
                              found.kind == DEFECT_UNWRITTEN)) {
        log->has_doubtful_defect = true;
        return;
    }
    found.launch = watch->launch->index;
    found.step = watch->launch->step;
    found.block = watch->block;
    found.follows_unset_read = watch->has_unset_read;
    defect_log_add(log, &found);
}

_Noreturn void watcher_stop_thread(watcher *watch)
{
    watch->has_stopped_thread = true;
    watch->launch->log->has_stopped_thread = true;
    fibers_end_thread(watch->fibers);
}
