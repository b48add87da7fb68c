/* A profile as a Chrome trace. */
#pragma once

#include "profile/store/store.h"

/* "-" is standard output. Needs the store's totals. */
ww_status chrome_trace_write(store *profile, const char *path);
