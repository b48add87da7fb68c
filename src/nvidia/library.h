/* Finding NVIDIA's libraries at run time. */
#ifndef NVIDIA_LIBRARY_H
#define NVIDIA_LIBRARY_H

#include "base/file.h"

enum { OLDEST_CUDA_MAJOR = 12, NEWEST_CUDA_MAJOR = 13 };
enum { CUDA_MAJOR_COUNT = NEWEST_CUDA_MAJOR - OLDEST_CUDA_MAJOR + 1 };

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

/* Opens lib<name>.so.<major>: a copy that the process has loaded, or else one under $CUDA_HOME,
 * from the `cuda` extra, on the loader's path, under /usr/local/cuda or in another of NVIDIA's
 * wheels. `companion` is the name of a library to load first from the same folder, or NULL. Returns
 * NULL if there is none. */
void *library_open(const char *name, int major, const char *companion);

/* The places that library_open() tries, for messages. */
void library_describe_places(const char *name, text *description);

/* The newest CUDA major version that a driver can run; any, for driver version 0. */
int library_newest_major(int driver_version);

#endif
