/* Finding NVIDIA's libraries at run time. */
#pragma once

#include "base/file.h"

enum { OLDEST_CUDA_MAJOR = 12, NEWEST_CUDA_MAJOR = 13 };

/* What `devices` shows of one library. */
typedef struct library_report {
    char path[PATH_MAX]; /* empty if it was not found */
    char version[16];
    char problem[4096]; /* why not, and where it was sought */
} library_report;

typedef struct library_symbol {
    const char *name;
    size_t offset; /* of its function pointer in the table */
    bool is_optional;
} library_symbol;

/* Fills a table of function pointers, and notes where the library lies. */
ww_status library_bind(void *library, const library_symbol *symbols, size_t count, void *table,
                       char path[PATH_MAX]);

/* lib<name>.so.<major> if the process has loaded it, or NULL. */
void *library_loaded(const char *name, int major);

/* Sets the function pointer at `target` from the driver, if the process has loaded that. */
void library_bind_driver_function(const char *symbol, void *target);

/* Lists what dlopen() can be given for lib<name>.so.<major>, in the order of preference: a copy
 * that the process has loaded, and those under $CUDA_HOME, from the `cuda` extra, on the loader's
 * path, under /usr/local/cuda and in NVIDIA's other wheels. */
void library_list(const char *name, int major, string_list *paths);

/* The first of those that opens, or NULL. */
void *library_open(const char *name, int major);

/* Loads a library that lies in the same folder as the one at `path`, if there is one. */
void library_open_beside(const char *path, const char *file_pattern);

/* The places that library_list() tries, for messages. */
void library_describe_places(const char *name, text *description);

/* The newest CUDA major version that a driver can run; any, for driver version 0. */
int library_newest_major(int driver_version);
