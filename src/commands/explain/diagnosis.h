/* What `explain` learns from a kernel's counts: the causes, and the verdict on headroom. */
#pragma once

#include "advice/headroom.h"
#include "check/quick_check.h"
#include "commands/costs.h"

/* Zeroed is empty. The owner frees its counts. */
typedef struct diagnosis {
    launch_counts counts;
    card_figures card;
    cause_list causes;
} diagnosis;

/* For a job that is filled. Any thread may call it. */
void diagnosis_count(quick_check *quick, const command_context *context, const loaded_job *kernel,
                     launch_counts *counts);

/* Adds a finding for each cause, and `counts`. With a time of NaN the card is the nominal one. */
void diagnosis_name_causes(diagnosis *known, command_context *context, const loaded_job *kernel,
                           const launch_costs *costs, double kernel_ns);

/* Adds `headroom`, after that. */
void diagnosis_describe_headroom(const diagnosis *known, const launch_costs *costs,
                                 double kernel_ns, json_t *result);
