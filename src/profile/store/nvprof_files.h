/* Reading and writing nvprof's SQLite files. */
#pragma once

#include "profile/store/store.h"

/* Adds the file that is attached as `other`. */
ww_status nvprof_import(store *profile, const char *name);
ww_status nvprof_export(store *profile, json_int_t process, const char *name, const char *path);
