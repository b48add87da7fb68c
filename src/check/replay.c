/* Whether the value of an unset local variable matters. */
#include "check/replay.h"

#include "base/process.h"
#include "check/observers/observers.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Zero, and huge values of either sign, so that a minimum or a maximum shows them too. */
static const unsigned char fills[REPLAY_FILLS] = {UNSET_FILL, 0, 0x7e};

static bool has_read_variable(const defect_log *log)
{
    for (const defect *each = log->defects; each < log->defects + log->defect_count; each++)
        if (each->kind == DEFECT_UNSET_LOCAL_READ && each->step == log->replayed.step &&
            each->second.code == log->replayed.declaration)
            return true;
    return false;
}

/* One host thread runs the blocks, so that nothing but the fill differs. Where blocks depend on
 * each other, they run from the first. Returns false if the time ran out. */
static bool run_with_fill(checked_job *running, size_t fill, int64_t deadline_ns)
{
    defect_log *log = running->log;
    replay *replayed = &log->replayed;
    bool needs_all = running->orders_blocks[running->current.index];
    uint64_t count = shape_blocks(&log->layout.launches[running->current.index].shape);
    if (fill > 0 || !needs_all)
        count = fill > 0 ? replayed->blocks_run : 1;
    running->current.unset_fill = fills[fill];
    running->runners->write_digest = 0;
    for (uint64_t i = 0; i < count; i++) {
        if (!checked_job_run_block(running, 0, needs_all ? i : replayed->block, deadline_ns))
            return false;
        if (fill == 0 && has_read_variable(log))
            replayed->blocks_run = count = i + 1;
    }
    replayed->digests[fill] = running->runners->write_digest;
    return true;
}

/* Each fill has a process of its own, so all start from the same memory. One that crashes leaves a
 * digest like no other. */
void replay_run(checked_job *running, int64_t deadline_ns)
{
    enum { OUT_OF_TIME = 1 };
    replay *replayed = &running->log->replayed;
    for (size_t fill = 0; fill < REPLAY_FILLS; fill++) {
        replayed->digests[fill] = fill + 1;
        running->log->has_stopped_thread = false;
        pid_t child = fork();
        if (child == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            _exit(run_with_fill(running, fill, deadline_ns) ? 0 : OUT_OF_TIME);
        }
        int ending = child > 0 ? process_wait(child) : -1;
        if (child < 0 || (WIFEXITED(ending) && WEXITSTATUS(ending) == OUT_OF_TIME))
            return;
        if (fill == 0 && replayed->blocks_run == 0 && has_read_variable(running->log))
            replayed->blocks_run = 1;
        if (replayed->blocks_run == 0)
            return;
        replayed->fills_finished++;
    }
}

defect_kind replay_judge(const replay *replayed)
{
    for (size_t fill = 1; fill < replayed->fills_finished; fill++)
        if (replayed->digests[fill] != replayed->digests[0])
            return DEFECT_UNSET_LOCAL_USED;
    return replayed->fills_finished == REPLAY_FILLS ? DEFECT_UNSET_LOCAL_UNUSED
                                                    : DEFECT_UNSET_LOCAL_READ;
}
