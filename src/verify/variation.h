/* A captured launch, run again on varied data. A program's first launches often work on zeros and
 * ones, on which a wrong launch shape gives the right bytes. */
#pragma once

#include "load/variant.h"
#include "verify/expectations.h"
#include "verify/rerun.h"

/* `original` has run. If it fails on every variation, it adds a note, and *varied has no build. The
 * caller frees *varied. */
ww_status variation_run(const variant *original, finding_list *findings, rerun *varied);

/* Whether a job with the baseline's buffers gives nearly its outputs there. The message says why
 * not. */
bool variation_holds_for(const rerun *varied, const job_build *tried, const expectations *rules);
