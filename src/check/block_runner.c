/* What an observer can do: log a defect, or stop a thread. */
#include "check/block_runner.h"

void runner_report(const block_runner *runner, defect found)
{
    if (runner->mode == WATCH_REPLAY)
        return;
    /* Anything else may be only because that thread is missing. */
    if (runner->has_stopped_thread && !defect_is_stray_access(found.kind))
        return;
    defect_log *log = runner->launch->log;
    if (log->undefined[0] &&
        (defect_is_stray_access(found.kind) || defect_is_race(&found) ||
         found.kind == DEFECT_UNWRITTEN || found.kind == DEFECT_UNWRITTEN_GLOBAL)) {
        log->has_doubtful_defect = true;
        return;
    }
    found.launch = runner->launch->index;
    found.step = runner->launch->step;
    found.shape = runner->launch->shape;
    found.site = runner->launch->site;
    found.block = runner->block;
    found.follows_unset_read = runner->has_unset_read;
    defect_log_add(log, &found);
}

_Noreturn void runner_stop_thread(block_runner *runner)
{
    runner->has_stopped_thread = true;
    runner->launch->log->has_stopped_thread = true;
    fibers_end_thread(runner->fibers);
}
