/* The bugs of a program's host code: failed calls, stray pointers and early clocks. */
#pragma once

#include "program/check/host_places.h"

/* Returns how many launches ran before the first call that it reports, or UINT64_MAX. */
uint64_t host_findings_add(host_places *known, finding_list *findings);
