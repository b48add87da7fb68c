/* nvprof's traces. They need the store's totals. */
#ifndef PROFILE_NVPROF_TRACES_H
#define PROFILE_NVPROF_TRACES_H

#include "profile/nvprof/sheet.h"

ww_status nvprof_print_trace(nvprof_report *report);

#endif
