/* Wide values for guessed float arrays. The usual guess, [0, 1), has no negative value and no large
 * one, so it takes only one branch of most kernels. */
#pragma once

#include "load/loaded_job.h"

/* The values lie from minus the bound up to it. */
enum { WIDE_BOUND = 8 };

/* Whether a buffer of the job gets them: it holds floats, was not given, and may be read. */
bool wide_values_suit(const loaded_job *kernel, size_t buffer);

/* Fills `buffer` in a snapshot as its word would fill the job's buffer `named`. */
ww_status wide_values_write(const loaded_job *kernel, size_t named, int bound,
                            const job_buffer *buffer, const shared_memory *inputs);

/* Appends the words that give the job those values; nothing if no buffer gets them. */
void wide_values_spell(const loaded_job *kernel, int bound, text *words);
