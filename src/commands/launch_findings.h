/* What can be said of a launch beyond its time: findings, and cycles a block. */
#ifndef COMMANDS_LAUNCH_FINDINGS_H
#define COMMANDS_LAUNCH_FINDINGS_H

#include "commands/costs.h"

/* Applies the rules to a launch that was timed. A CPU's times and resources are not used, since the
 * findings are about a GPU. */
void launch_findings_add(const loaded_job *kernel, const trial *timed, double kernel_ns,
                         const launch_costs *costs, finding_list *findings);

/* The same for a loaded job that was compiled and never run. */
void launch_findings_add_static(const loaded_job *kernel, finding_list *findings);

/* Launches a stamped copy once, and adds `block_clocks`, or null and a note. */
void launch_findings_add_block_clocks(command_context *context, const job *work);

#endif
