/* The mock driver's contexts: a primary one for each of two GPUs, and others that a library made.
 * Work is only a time until which a context is busy. Misuse aborts. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define MOCK __attribute__((visibility("default")))

enum { DEVICES = 2, CONTEXTS = 4, STACK_DEPTH = 8, ILLEGAL_ADDRESS = 700 };

typedef struct context {
    bool is_alive;
    int retain_count;
    int fault;
    int64_t busy_until_ns;
} context;

static context contexts[CONTEXTS];
static context *stack[STACK_DEPTH];
static int depth;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static context *alive(context *handle)
{
    if (!handle->is_alive)
        abort();
    return handle;
}

MOCK context *mock_create_context(int index)
{
    contexts[index] = (context){.is_alive = true};
    return &contexts[index];
}

MOCK void mock_destroy_context(context *handle)
{
    handle->is_alive = false;
}

MOCK void mock_occupy(context *handle, int duration_ns)
{
    int64_t start_ns = now_ns();
    if (alive(handle)->busy_until_ns > start_ns)
        start_ns = handle->busy_until_ns;
    handle->busy_until_ns = start_ns + duration_ns;
}

MOCK void mock_fault(context *handle)
{
    handle->fault = ILLEGAL_ADDRESS;
}

/* The contexts on the stack, and the references that were not given back. */
MOCK int mock_held_count(void)
{
    return depth + contexts[0].retain_count + contexts[1].retain_count;
}

MOCK int cuGetErrorString(int result, const char **string)
{
    *string = result == ILLEGAL_ADDRESS ? "illegal address" : NULL;
    return 0;
}

MOCK int cuDeviceGetCount(int *count)
{
    *count = DEVICES;
    return 0;
}

MOCK int cuDeviceGet(int *device, int index)
{
    *device = index;
    return 0;
}

MOCK int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *is_active)
{
    *flags = 0;
    *is_active = contexts[device].is_alive;
    return 0;
}

MOCK int cuDevicePrimaryCtxRetain(context **handle, int device)
{
    *handle = alive(&contexts[device]);
    contexts[device].retain_count++;
    return 0;
}

MOCK int cuDevicePrimaryCtxRelease_v2(int device)
{
    contexts[device].retain_count--;
    return 0;
}

MOCK int cuCtxGetCurrent(context **handle)
{
    *handle = depth ? stack[depth - 1] : NULL;
    return 0;
}

MOCK int cuCtxPushCurrent_v2(context *handle)
{
    stack[depth++] = alive(handle);
    return 0;
}

MOCK int cuCtxPopCurrent_v2(context **handle)
{
    *handle = stack[--depth];
    return 0;
}

MOCK int cuCtxSynchronize(void)
{
    const context *current = alive(stack[depth - 1]);
    while (now_ns() < current->busy_until_ns)
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    return current->fault;
}
