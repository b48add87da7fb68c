/* nvprof's traces. They need the store's totals. */
#pragma once

#include "profile/nvprof/sheet.h"

ww_status nvprof_print_trace(nvprof_report *report);
