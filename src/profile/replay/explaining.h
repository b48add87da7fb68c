/* What `profile` does with the launches that the agent captured. */
#pragma once

#include "base/findings.h"
#include "commands/commands.h"
#include "profile/record/recording.h"
#include "profile/store/store.h"

/* Checks --explain, --capture and their companions, and tells the agent. `run` is NULL where no
 * program runs. */
ww_status explaining_prepare(const command_request *asked, recording *run);

/* A recording that has been summarised. Everything is borrowed. */
typedef struct recorded_program {
    const workflow_host *host;
    const command_request *asked;
    const recording *run;
    store *profile;
    json_t *result;
    finding_list *findings;
    void (*show)(const command_request *asked, const json_t *part); /* of the result, at once */
} recorded_program;

/* For --capture: saves the launch, and adds `capture` to the result. */
ww_status explaining_save(const recorded_program *program);

/* For --explain: adds `explained` to the result. */
ww_status explaining_add(const recorded_program *program);
