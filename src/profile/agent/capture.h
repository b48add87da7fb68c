/* Choosing launches to capture, in CUPTI's callbacks. Capturing only reads the program's memory. */
#pragma once

#include "base/status.h"

#include <cupti.h>
#include <stdbool.h>

ww_status capture_start(const char *spool_folder);
void capture_on_launch(const CUpti_CallbackData *call);
void capture_on_graph_begin(const CUpti_CallbackData *call);
void capture_on_graph_end(const CUpti_CallbackData *call);

/* Whether this thread is making CUDA calls of the agent's own. */
bool capture_is_working(void);
