/* With no GPU: choosing rewrites by their counts, and verifying them on the CPU. */
#pragma once

#include "commands/explain/chain_check.h"
#include "commands/explain/offers.h"

/* All is lent. */
typedef struct untimed_job {
    command_context *context;
    const loaded_job *given;   /* filled */
    const device_info *target; /* that it was compiled for */
    const fix_catalogue *catalogue;
    const diagnosis *known;
    chain_check *check; /* lacks only the original's image */
} untimed_job;

/* Adds the two winners to the result, and tells each finding its fix or why it has none. */
ww_status untimed_choose(const untimed_job *asked, combination *identical, combination *fastest);
