/* Advice on a launch: the facts that the rules need, gathered from a job and its trial. */
#pragma once

#include "commands/costs.h"

/* Applies the rules to a launch that was timed. A CPU's times and resources are not used, since the
 * findings are about a GPU. */
void launch_findings_add(const loaded_job *kernel, const trial *timed, double kernel_ns,
                         const launch_costs *costs, finding_list *findings);

/* The same for a loaded job that was compiled and never run. */
void launch_findings_add_static(const loaded_job *kernel, finding_list *findings);
