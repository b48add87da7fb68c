/* Numbering the places in the program's host code, and logging its defects. */
#pragma once

#include "program/check/program_log.h"
#include "program/cudart/records.h"

/* NULL unless the program is being checked. */
extern program_log *checks_log;

/* For all the checks' state in this process, which host code reaches without the runtime's lock. */
void checks_lock(void);
void checks_unlock(void);

/* Returns whether there is a log, and this is the first process to claim it. */
bool sites_start(void);

/* With its callers, if the call is this thread's current one. */
uint32_t site_of_call(const call_site *call);

/* Where this thread's host code is. */
uint32_t site_of_caller(void);

/* The same, from a signal's handler that calls this directly. */
uint32_t site_of_fault(void);

/* Counts one more occurrence. Returns its record, or NULL if there is no room. */
host_defect *host_defect_add(host_defect_kind kind, uint32_t site, const char *error);
