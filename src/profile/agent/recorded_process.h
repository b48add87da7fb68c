/* Starting a process's spool with what is known of the process itself. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads the command's settings and makes the spool. Returns whether to record in it. */
bool recorded_process_begin(void);

/* Prints nvprof's first banner, if that was asked for. */
void recorded_process_announce(void);

int64_t recorded_process_start_ns(void);
