/* The bugs of a program's kernels, told with the host code's names and lines. */
#pragma once

#include "check/findings.h"
#include "program/check/host_places.h"

/* Reads of unwritten memory are left out after launch `sound_launches`, as a failed call's doing.
 */
void kernel_findings_add(host_places *known, uint64_t sound_launches, check_report *report);

/* Adds the first cause of each kernel that was counted. */
void kernel_findings_advise(host_places *known, finding_list *findings);
