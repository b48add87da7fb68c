/* Spreading independent tasks over the host's cores. */
#pragma once

#include "base/status.h"

#include <locale.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct thread_pool thread_pool;

/* `thread` is below host_thread_count(). Returning false stops new tasks from starting. */
typedef bool (*pool_task)(void *context, size_t task, size_t thread);

/* The cores that this process could use when first asked. */
size_t host_thread_count(void);

ww_status thread_pool_create(thread_pool **pool);
void thread_pool_free(thread_pool *pool);

/* Runs the tasks on the pool and the calling thread. They start in order, so those that ran are
 * the first ones; their number is returned. One caller at a time. It works after fork(). Tasks
 * have the caller's rounding mode, and their floating-point overflow becomes the caller's. */
size_t thread_pool_run(thread_pool *pool, size_t task_count, pool_task task, void *context);

/* The same, on threads that end before it returns, with the caller's locale and process family. */
void parallel_for(size_t task_count, pool_task task, void *context);

/* One step that runs beside its caller. Zeroed is no step, whose join succeeds. */
typedef struct background_step {
    ww_status (*run)(void *context);
    void *context;
    locale_t locale;
    struct process_family *family;
    bool has_thread;
    pthread_t thread;
    kept_status outcome;
} background_step;

/* Starts `run` on another thread, with the caller's locale and process family. With one core, or
 * no thread to be had, it runs here. The step must stay in place until it is joined. */
void background_start(background_step *step, ww_status (*run)(void *context), void *context);

/* Waits for the step, and leaves it zeroed. Returns its status; only a failure changes this
 * thread's message. */
ww_status background_join(background_step *step);

typedef void *(*byte_copier)(void *target, const void *source, size_t size_bytes);

/* A copy of which each task gives `part_bytes` to `copy`. */
void thread_pool_copy(thread_pool *pool, byte_copier copy, void *target, const void *source,
                      size_t size_bytes, size_t part_bytes);

/* For a target that is new memory, whose page faults cost more than the copy. */
void parallel_copy(void *target, const void *source, size_t size_bytes);
