/* Which queued work comes before which, and what the host has waited for. The checks are locked. */
#pragma once

#include "program/cudart/checks/sites.h"

/* How many pieces of work that use memory have not run yet. It may be read without the lock. */
extern _Atomic size_t work_pending_count;

/* Returns the work's number, or 0 if it uses no memory. */
uint32_t work_order_submit(const operation *queued);

/* Makes it the log's running work. */
void work_order_begin(const operation *next);

void work_order_wait(stream_point point);

uint32_t work_order_latest(void);
bool work_order_is_waited(uint32_t serial);
