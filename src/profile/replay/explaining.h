/* What `profile` does with the launches that the agent captured. */
#ifndef PROFILE_REPLAY_EXPLAINING_H
#define PROFILE_REPLAY_EXPLAINING_H

#include "commands/commands.h"
#include "profile/record/recording.h"

/* Between the times of launches that do not stand for each other. */
#define UNLIKE_RATIO 2.0

/* Checks --explain, --capture and their companions, and tells the agent. */
ww_status explaining_prepare(const settings *typed, recording *run);

/* For --explain: adds `explained` to a profile's result. */
void explaining_add(const workflow_host *host, const settings *typed, const recording *run,
                    json_t *result);

/* For --capture: saves the launch, and adds `capture` to the result. */
ww_status explaining_save(const workflow_host *host, const settings *typed, const recording *run,
                          json_t *result);

/* From captures.c: proves the best capture of a row of `kernels`, and saves it to `destination`, or
 * with NULL where it is. `words` gets its folder and its GPU. A failure's message is the reason.
 * `is_short` may be NULL, and tells whether the launch was far shorter than the kernel's mean. */
ww_status captures_prove(const workflow_host *host, const recording *run, const json_t *kernel,
                         const char *destination, settings *words, bool *is_short);

#endif
