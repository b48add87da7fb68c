/* Running a launch on the cores, with nothing watching it. */
#include "program/device/launcher.h"

#include "backend/cpu/function.h"

#include <stdio.h>

static ww_status open_cores(cpu_device **cores)
{
    static void *opened;
    if (!opened)
        WW_TRY(cpu_backend.open(NULL, &opened));
    *cores = opened;
    return WW_OK;
}

/* Once for each kernel, which may run a million times. */
static void warn(const device_kernel *kernel, const char *undefined)
{
    static LIST(const device_kernel *) warned;
    for (size_t i = 0; i < warned.count; i++)
        if (warned.items[i] == kernel)
            return;
    if (LIST_PUSH(&warned, kernel) == WW_OK)
        fprintf(stderr, "warpwatch: warning: %s\n", undefined);
}

static cudaError_t launch_plainly(const device_launch *launch)
{
    const device_kernel *kernel = launch->kernel;
    cpu_function function = {.entry = kernel->record->entry,
                             .undefined = kernel->module->undefined,
                             .uses_fibers = kernel->record->uses_fibers,
                             .is_lock_step = kernel->record->is_lock_step};
    launch_shape shape = {.shared_bytes = launch->asked->shared_bytes};
    memcpy(shape.grid, launch->asked->grid, sizeof shape.grid);
    memcpy(shape.block, launch->asked->block, sizeof shape.block);
    char undefined[UNDEFINED_BYTES];
    undefined[0] = '\0';
    launch_request request = {
        .shape = &shape, .undefined = undefined, .is_cooperative = launch->asked->is_cooperative};

    cpu_device *cores = NULL;
    ww_status status = open_cores(&cores);
    if (status == WW_OK)
        status = cpu_launch_with(cores, &function, &request, launch->arguments);
    if (undefined[0])
        warn(kernel, undefined);
    if (status == WW_OK)
        return cudaSuccess;
    fprintf(stderr, "warpwatch: %s(): %s\n", kernel->record->name, ww_last_error());
    return cudaErrorLaunchFailure;
}

const device_launcher plain_launcher = {.launch = launch_plainly};
