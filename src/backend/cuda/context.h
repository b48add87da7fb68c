/* Shared by the files of the CUDA back end. */
#ifndef BACKEND_CUDA_CONTEXT_H
#define BACKEND_CUDA_CONTEXT_H

#include "backend/backend.h"
#include "nvidia/driver.h"

typedef struct cuda_device {
    CUdevice handle;
    CUcontext context;
    int max_shared_bytes;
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

ww_status cuda_compile(const compile_request *request, kernel_image *image);

ww_status cuda_import(void *device, byte_span foreign, const char *name, kernel_image *image);

ww_status cuda_load(void *device, byte_span binary, const kernel_signature *signature,
                    void **function, kernel_resources *resources);
void cuda_unload(void *device, void *function);
ww_status cuda_find_variable(void *device, void *function, const char *symbol, void **pointer);
ww_status cuda_launch(void *device, void *function, const launch_request *request);
ww_status cuda_resident_blocks(void *device, void *function, const launch_shape *shape,
                               int *blocks);
ww_status cuda_graph_create(void *device, void *function, const launch_request *request, int count,
                            void **graph);

#endif
