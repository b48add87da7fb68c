/* Making a GPU's context current for one call. */
#include "backend/cuda/context.h"

/* While one of our calls runs in a context that was not the thread's: the thread's, or NULL for a
 * thread that had none. The CUDA runtime takes its GPU from whatever is left current. */
static _Thread_local struct {
    bool is_displaced;
    CUcontext context;
} caller;

void cuda_enter(const cuda_device *device)
{
    CUcontext current = NULL;
    driver.context_get(&current);
    if (current != device->context) {
        caller.is_displaced = true;
        caller.context = current;
        driver.context_set(device->context);
    }
}

void cuda_leave(void)
{
    if (caller.is_displaced) {
        driver.context_set(caller.context);
        caller.is_displaced = false;
    }
}
