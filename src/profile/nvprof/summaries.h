/* nvprof's summaries, from the store's totals. */
#pragma once

#include "profile/nvprof/sheet.h"

ww_status nvprof_print_summaries(nvprof_report *report);
