/* A thread that keeps the spool up to date, and closes it at exit. */
#pragma once

#include "base/status.h"

ww_status flusher_start(void);
/* Around a fork, so that the child inherits none of CUPTI's locks from that thread. */
void flusher_hold(void);
void flusher_release(void);
