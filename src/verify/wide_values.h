/* Wide values for guessed float arrays. The usual guess, [0, 1), has no negative value and no large
 * one, so it takes only one branch of most kernels. */
#pragma once

#include "load/loaded_job.h"
#include "verify/rerun.h"

/* The values lie from minus the bound up to it. */
enum { WIDE_BOUND = 8 };

/* Prepares a rerun of `base` with the values that the words would give the kernel's job. `partners`
 * has the base's buffer for each of that job's, or SIZE_MAX; NULL if they are the same. */
ww_status wide_values_prepare(const loaded_job *kernel, int bound, const job_build *base,
                              const size_t *partners, rerun *again);

/* Appends the words that give the job those values; nothing if no buffer gets them. */
void wide_values_spell(const loaded_job *kernel, int bound, text *words);
