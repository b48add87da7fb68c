/* Rules: from what is known of a launch to findings. Pure: data in, data out. */
#pragma once

#include "advice/launch_facts.h"

/* Adds advice on each thing that may be costing time. */
void rules_apply(launch_facts facts, finding_list *findings);

/* A figure from the assembler's report, such as the one before "registers"; -1 if it is absent. */
int compiler_report_figure(const char *report, const char *label);
