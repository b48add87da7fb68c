/* The modules that are loaded into the device process, and their kernels. */
#pragma once

#include "base/text.h"
#include "program/module_abi.h"
#include "program/protocol.h"

/* It lasts as long as the process. */
typedef struct device_module {
    uint64_t number;
    byte_span image;
    void *library;
    uintptr_t base;
    uintptr_t storage; /* the address in the arena that holds what lies at `base` */
    const module_contents *contents;
    char **undefined; /* where its code looks for a launch_request's string of that name */
    bool is_checked;
} device_module;

typedef struct device_kernel {
    uint32_t number;
    const device_module *module;
    const module_kernel *record;
    const char *symbol; /* mangled */
} device_kernel;

ww_status modules_load(const load_message *asked, byte_span image, const device_module **loaded);

/* NULL if there is none. Each kernel that is found gets the next number. */
const device_kernel *modules_find_kernel(uint64_t index, const char *key);

/* Makes the variable reachable from the program. Returns its address, or 0 if there is none. */
uintptr_t modules_share_variable(const find_message *asked, const char *key);
const device_kernel *modules_kernel(uint32_t index);
