/* Running a block again with several values in an unset variable, and comparing what it writes. */
#include "check/replay.h"

#include "base/process.h"
#include "check/observers/observers.h"
#include "check/runners.h"

#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

/* Zero, and huge values of either sign, so that a minimum or a maximum shows them too. */
static const unsigned char fills[] = {UNSET_FILL, 0, 0x7e};

typedef struct fill_outcome {
    enum { FILL_NOT_BEGUN, FILL_BEGUN, FILL_OUT_OF_TIME, FILL_FINISHED } state;
    bool has_read;
    uint64_t digest;
} fill_outcome;

static void undo_writes(const text *overwritten)
{
    for (size_t end = overwritten->size; end > 0;) {
        undo_entry entry;
        memcpy(&entry, overwritten->data + end - sizeof entry, sizeof entry);
        end -= sizeof entry + entry.size_bytes;
        memcpy(entry.address, overwritten->data + end, entry.size_bytes);
    }
}

/* In a process of its own, whose log and output go nowhere. */
static void run_with_fill(checked_launch *launch, const replay *asked, double budget_s,
                          fill_outcome *outcome)
{
    static defect_log spare_log;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    static const int fatal_signals[] = {SIGALRM, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        signal(fatal_signals[i], SIG_DFL);
    set_process_alarm(budget_s + 1);
    launch->log = &spare_log;
    launch->replayed_declaration = asked->verdict->declaration;
    undo_writes(&asked->overwritten);
    outcome->state = FILL_BEGUN;
    int64_t deadline_ns = ww_host_time_ns() + (int64_t)(budget_s * 1e9);
    bool has_ended = runners_run_block(0, (block_turn){asked->block, WATCH_REPLAY, deadline_ns});
    *outcome = (fill_outcome){has_ended ? FILL_FINISHED : FILL_OUT_OF_TIME,
                              runners_at(0)->has_unset_read, runners_at(0)->write_digest};
}

/* A crash with only some of the values shows that they matter too. */
static defect_kind judge(checked_launch *launch, const replay *asked, double budget_s,
                         bool (*make_private)(void), fill_outcome *outcome)
{
    fill_outcome first = {0};
    for (size_t i = 0; i < COUNT_OF(fills); i++) {
        *outcome = (fill_outcome){0};
        pid_t child = fork();
        if (child == 0) {
            launch->unset_fill = fills[i];
            if (!make_private || make_private())
                run_with_fill(launch, asked, budget_s, outcome);
            _exit(0);
        }
        int ending = child > 0 ? process_wait(child) : 0;
        if (outcome->state == FILL_NOT_BEGUN || outcome->state == FILL_OUT_OF_TIME ||
            (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGALRM))
            return DEFECT_UNSET_LOCAL_READ;
        if (i == 0)
            first = *outcome;
        if (first.state == FILL_FINISHED && !first.has_read)
            return DEFECT_UNSET_LOCAL_READ;
        if (outcome->state != first.state || outcome->digest != first.digest)
            return DEFECT_UNSET_LOCAL_USED;
    }
    return first.state == FILL_FINISHED ? DEFECT_UNSET_LOCAL_UNUSED : DEFECT_UNSET_LOCAL_READ;
}

void replay_judge(checked_launch *launch, double budget_s, bool (*make_private)(void))
{
    fill_outcome *outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    while (replay_is_wanted()) {
        replay asked = replay_take();
        if (outcome != MAP_FAILED && !asked.overwritten.failed)
            asked.verdict->kind = judge(launch, &asked, fmin(budget_s, 1e8), make_private, outcome);
        text_free(&asked.overwritten);
    }
    if (outcome != MAP_FAILED)
        munmap(outcome, sizeof *outcome);
}
