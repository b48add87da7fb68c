/* What the first launch left: arrays to show or save, printed text, and stray writes. */
#ifndef COMMANDS_RUN_OUTPUTS_H
#define COMMANDS_RUN_OUTPUTS_H

#include "load/loaded_job.h"

/* Refuses a bad --print or --save before anything runs. */
ww_status outputs_check_requests(const subject *asked);

/* Adds `written`, `printed`, `kernel_output` and a finding for each array that was overrun. */
void outputs_describe(const subject *asked, trial *finished, json_t *result);

ww_status outputs_save(const subject *asked, const trial *finished);

#endif
