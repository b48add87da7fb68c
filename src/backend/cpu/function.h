/* A kernel that is loaded into this process, and launching it on the cores. */
#pragma once

#include "backend/backend.h"
#include "backend/cpu/cooperative.h"
#include "base/thread_pool.h"

#include <pthread.h>

/* Exported by builds that run on fibers. */
#define CPU_FIBER_MARK "ww_uses_fibers"

#define CPU_LOCK_STEP_MARK "ww_runs_in_lock_step"

/* Exported by builds that use a texture or a surface. */
#define CPU_TEXTURE_MARK "ww_uses_textures"

/* Exported by builds that need a cooperative launch. */
#define CPU_COOPERATIVE_MARK "ww_needs_whole_grid"

/* In a build for the checker, a string: what the kernel calls its dynamic shared memory. */
#define CPU_DYNAMIC_SHARED_NAME "ww_dynamic_shared_name"

/* In a build for the checker, a string: the user's part of the code that was compiled. */
#define CPU_CHECKED_CODE_NAME "ww_checked_code"

/* In a build for the checker, this and a shared array's name are an object of its elements' size.
 */
#define CPU_ITEM_PREFIX "ww_item_"

typedef struct cpu_function {
    /* Open for as long as the library: the loader tells libraries apart by their path. */
    int descriptor;
    void *library;
    cpu_entry entry;
    char **undefined; /* where its code looks for a launch_request's string of that name */
    bool uses_fibers;
    bool is_lock_step;
    bool is_cooperative;
    const kernel_signature *signature;
} cpu_function;

typedef struct cpu_device {
    pthread_mutex_t launch_lock;
    thread_pool *pool;
    grid_fibers cooperating;
    fiber_set *fibers[]; /* one for each of host_thread_count(), made on first use */
} cpu_device;

ww_status cpu_load(void *device, byte_span binary, const kernel_signature *signature,
                   void **function, kernel_resources *resources);
void cpu_unload(void *device, void *function);
ww_status cpu_find_variable(void *device, void *function, const char *symbol, void **pointer);
cpu_launch cpu_launch_of(const launch_shape *shape, void *const *arguments,
                         const cpu_services *services);

/* A step that visits each of `count` places once, and is evenly spread whenever it stops. */
uint64_t spreading_stride(uint64_t count);

/* Refuses a cooperative launch that an H100 could not hold, registers apart. */
ww_status cpu_check_cooperative(const launch_shape *shape, const kernel_signature *signature);

ww_status cpu_launch_grid(void *device, void *function, const launch_request *request);

/* The same with the address of each parameter, for a function that has no signature. */
ww_status cpu_launch_with(cpu_device *host, const cpu_function *loaded,
                          const launch_request *request, void *const *arguments);
