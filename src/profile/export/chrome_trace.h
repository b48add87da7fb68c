/* A profile as a Chrome trace. */
#ifndef PROFILE_EXPORT_CHROME_TRACE_H
#define PROFILE_EXPORT_CHROME_TRACE_H

#include "profile/store/store.h"

/* "-" is standard output. Needs the store's totals. */
ww_status chrome_trace_write(store *profile, const char *path);

#endif
