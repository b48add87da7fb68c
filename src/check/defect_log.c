/* Gathering defects that differ only in their thread. */
#include "check/defect_log.h"

#include <pthread.h>

static bool are_alike(const defect *first, const defect *second)
{
    return first->first.code == second->first.code && first->kind == second->kind &&
           first->second.code == second->second.code && first->launch == second->launch &&
           first->first.kind == second->first.kind && first->is_reset == second->is_reset &&
           first->array.site == second->array.site &&
           string_equal(first->array.name, second->array.name);
}

void defect_merge(defect *known, const defect *found)
{
    defect first = *known;
    if (found->step == known->step ? found->block < known->block : found->step < known->step)
        *known = *found;
    known->count = first.count + found->count;
    known->follows_unset_read = first.follows_unset_read && found->follows_unset_read;
    const defect *lower = found->lowest_offset_bytes < first.lowest_offset_bytes ? found : &first;
    const defect *higher =
        found->highest_offset_bytes > first.highest_offset_bytes ? found : &first;
    known->lowest_offset_bytes = lower->lowest_offset_bytes;
    known->highest_offset_bytes = higher->highest_offset_bytes;
}

void defect_log_apply_verdicts(defect_log *log)
{
    for (defect *each = log->defects; each < log->defects + log->defect_count; each++)
        for (size_t i = 0; each->kind == DEFECT_UNSET_LOCAL_READ && i < log->verdict_count; i++)
            if (log->verdicts[i].launch == each->launch &&
                log->verdicts[i].declaration == each->second.code)
                each->kind = log->verdicts[i].kind;
}

void defect_log_add(defect_log *log, defect *found)
{
    found->count = 1;
    found->lowest_offset_bytes = found->offset_bytes;
    found->highest_offset_bytes = found->offset_bytes;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    defect *known = log->defects;
    defect *end = known + log->defect_count;
    while (known < end && !are_alike(known, found))
        known++;
    if (known < end) {
        defect_merge(known, found);
    } else if (log->defect_count < MOST_DEFECTS) {
        *known = *found;
        log->defect_count++;
    } else {
        log->has_more_defects = true;
    }
    pthread_mutex_unlock(&lock);
}
