/* nvprof's summaries, from the store's totals. */
#ifndef PROFILE_NVPROF_SUMMARIES_H
#define PROFILE_NVPROF_SUMMARIES_H

#include "profile/nvprof/sheet.h"

ww_status nvprof_print_summaries(nvprof_report *report);

#endif
