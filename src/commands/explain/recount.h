/* What a winner's fixes change in the counts, and so which causes they answer. */
#pragma once

#include "advice/fixes.h"
#include "commands/explain/diagnosis.h"

/* Zeroed is empty. The owner frees its counts. */
typedef struct recount {
    launch_counts counts;
    bool is_answered[CAUSE_COUNT]; /* by the winner's launch shape */
} recount;

/* `fixed` is the winner's job, which has run. It is counted only if a fix can change its counts. */
void recount_take(const diagnosis *given, const command_context *context, combination winner,
                  const loaded_job *fixed, recount *taken);

bool recount_answers(const recount *taken, fix which, const finding *found);

/* The figures that one of the winner's fixes changes, each with its `unit`, `before` and `after`.
 */
json_t *recount_describe(const diagnosis *given, const recount *taken, fix which);
