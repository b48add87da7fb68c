/* How the device process runs a launch: plainly, or under the checker. */
#pragma once

#include "program/device/modules.h"
#include "program/include/driver_types.h"

typedef struct device_launch {
    const launch_message *asked;
    const device_kernel *kernel;
    void *const *arguments; /* the address of each parameter */
    const unsigned char *parameters;
    const parameter_place *places;
    const char *file; /* of <<< >>>, or else empty */
} device_launch;

/* A function may be NULL, but for `launch`. The table of launchers is in serve.c: each hears of all
 * memory and modules, and the first that takes a launch runs it. */
typedef struct device_launcher {
    void (*allocated)(const memory_message *made);
    void (*released)(const memory_message *freed);
    void (*loaded)(const device_module *module);
    bool (*takes)(const device_launch *launch);
    /* An error is sticky, and this process is then ended. */
    cudaError_t (*launch)(const device_launch *launch);
} device_launcher;

/* It takes every launch. */
extern const device_launcher plain_launcher;
