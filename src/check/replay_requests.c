/* Keeping the first block that reads each unset variable, with what it overwrote. */
#include "check/replay_requests.h"

#include <pthread.h>

static size_t waiting_count;
static replay waiting[MOST_REPLAYS];

static bool has_verdict(const checked_launch *launch, uint32_t declaration)
{
    const defect_log *log = launch->log;
    for (size_t i = 0; i < log->verdict_count; i++)
        if (log->verdicts[i].launch == launch->index && log->verdicts[i].declaration == declaration)
            return true;
    return false;
}

void replay_request(const block_runner *runner, uint32_t declaration)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    defect_log *log = runner->launch->log;
    pthread_mutex_lock(&lock);
    if (!runner->overwritten.failed && log->verdict_count < MOST_REPLAYS &&
        !has_verdict(runner->launch, declaration)) {
        replay *added = &waiting[waiting_count++];
        *added = (replay){&log->verdicts[log->verdict_count++], .block = runner->block};
        *added->verdict =
            (replay_verdict){runner->launch->index, declaration, DEFECT_UNSET_LOCAL_READ};
        text_append(&added->overwritten, text_string(&runner->overwritten),
                    runner->overwritten.size);
    }
    pthread_mutex_unlock(&lock);
}

bool replay_is_wanted(void)
{
    return waiting_count > 0;
}

replay replay_take(void)
{
    return waiting[--waiting_count];
}
