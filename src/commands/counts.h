/* A job's counts as a step of a command: the causes that they show, and their part of the result.
 */
#pragma once

#include "advice/causes.h"
#include "commands/costs.h"

/* The nominal card's figures, but for those that are known of the command's GPU. */
card_figures card_of(const command_context *context, const launch_costs *costs);

/* Adds `counts`, and what the page needs of them. They are placed on their lines. */
void counts_describe(const launch_counts *counts, const cause_list *causes,
                     const card_figures *card, const source_input *source, json_t *result);
