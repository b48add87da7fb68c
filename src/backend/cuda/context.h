/* Calling the driver in a GPU's context. */
#pragma once

#include "nvidia/driver.h"

typedef struct cuda_device {
    CUdevice handle;
    CUcontext context;
    int max_shared_bytes;
    int multiprocessors;
} cuda_device;

/* Between these the device's context is current. Afterwards the thread has the one that it had, or
 * none. They do not nest. */
void cuda_enter(const cuda_device *device);
void cuda_leave(void);

static inline ww_status cuda_finish(CUresult result, const char *action)
{
    cuda_leave();
    return result == CUDA_SUCCESS ? WW_OK : driver_check(result, action);
}

/* Makes one driver call in the device's context. `action` completes "cannot ...". */
#define CUDA_CALL(device, call, action) (cuda_enter(device), cuda_finish(driver.call, action))

/* For calls that free. They fail only after a fault, whose message must not be replaced. */
#define CUDA_RELEASE(device, call) (cuda_enter(device), (void)driver.call, cuda_leave())
