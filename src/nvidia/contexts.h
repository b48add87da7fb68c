/* Waiting for the CUDA contexts that other libraries use, without starting or changing any. */
#pragma once

#include "nvidia/library.h"

enum { MOST_CONTEXTS = 64 };

/* Zeroed is empty. */
typedef struct context_set {
    void *handles[MOST_CONTEXTS];
    size_t count;
} context_set;

/* Does nothing if it is there already. Returns false if the set is full. */
bool context_set_add(context_set *set, void *handle);
void context_set_remove(context_set *set, const void *handle);

/* Part of a driver that someone else has loaded. Zeroed is one that is not there. */
typedef struct borrowed_driver {
    int (*driver_version)(int *version);
    int (*error_string)(int result, const char **string);
    int (*device_count)(int *count);
    int (*device_get)(int *device, int index);
    int (*primary_state)(int device, unsigned *flags, int *is_active);
    int (*primary_retain)(void **handle, int device);
    int (*primary_release)(int device);
    int (*current)(void **handle);
    int (*push)(void *handle);
    int (*pop)(void **handle);
    int (*synchronize)(void);
    int version;
    bool is_bound;
} borrowed_driver;

/* Binds the driver if the process has loaded it by now. Looking takes some microseconds. */
ww_status driver_borrow(borrowed_driver *borrowed);

typedef struct context_census {
    bool is_started;      /* someone has initialised the driver */
    size_t visible_count; /* this thread's current context, and the GPUs' active primary ones */
    size_t hidden_count;  /* the rest of `others` */
} context_census;

/* Waits for the visible contexts and for `others`, which may be NULL. */
ww_status contexts_wait(const borrowed_driver *borrowed, const context_set *others,
                        context_census *census);
