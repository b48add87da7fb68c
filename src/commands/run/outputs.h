/* What the first launch left: arrays to show or save, printed text, and stray writes. */
#pragma once

#include "load/loaded_job.h"

/* Refuses a bad --print or --save before anything runs. */
ww_status outputs_check_requests(const loaded_job *asked);

/* Adds `written`, `printed`, `kernel_output` and a finding for each array that was overrun. */
void outputs_describe(command_context *context, const loaded_job *asked, trial *finished);

/* The last step: the result is shown even if it fails. */
ww_status outputs_save(command_context *context, const loaded_job *asked, const trial *finished);
