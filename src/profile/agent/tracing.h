/* Taking activity records from CUPTI to the spool. */
#pragma once

#include "profile/agent/state.h"

ww_status tracing_start(void);
void tracing_set_paused(bool is_paused);
/* Hands over the finished records. Returns whether CUPTI now holds none. */
bool tracing_flush(void);
/* Work that had not finished now never will, and the program may be about to abort. */
void tracing_after_fault(void);
void tracing_finish(void);
/* Says that a call with this id was made, and so should come to have a record. */
void tracing_expect(uint32_t correlation);
