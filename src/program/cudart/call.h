/* The way into and out of every function of the runtime: its lock, its errors and its observers. */
#pragma once

#include "program/cudart/records.h"

#include <pthread.h>

/* The whole body of a public function. `work` is a cudaError_t, which is worked out with the
 * runtime locked, unless an error is sticky. */
#define RUNTIME_CALL(work) CALL_WITH(call_begin, work)

/* The same for a function that needs no context on a GPU, and so works after a kernel's fault. */
#define RUNTIME_QUERY(work) CALL_WITH(call_begin_query, work)

#define CALL_WITH(begin, work)                                                                     \
    runtime_call this_call;                                                                        \
    cudaError_t refusal = begin(                                                                   \
        &this_call, (call_site){.name = __func__, .return_address = __builtin_return_address(0)}); \
    return call_end(&this_call, refusal ? refusal : (work))

/* For a function that the code of a built program calls, and that no header of CUDA's has. */
#define EXPORTED __attribute__((visibility("default")))

#define CUDA_TRY(work)                                                                             \
    do {                                                                                           \
        cudaError_t try_error = (work);                                                            \
        if (try_error != cudaSuccess)                                                              \
            return try_error;                                                                      \
    } while (0)

/* Gives the running call its reason for failing, and yields `error`. */
#define REFUSE(error, ...) (call_explain(__VA_ARGS__), (error))
#define REFUSE_MEMORY() REFUSE(cudaErrorMemoryAllocation, "the host is out of memory")

#define CUDA_REQUIRE(argument)                                                                     \
    do {                                                                                           \
        if (!(argument))                                                                           \
            return REFUSE(cudaErrorInvalidValue, "`%s` is NULL", #argument);                       \
    } while (0)

/* call_end() follows each, whatever it returns. */
cudaError_t call_begin(runtime_call *call, call_site site);
cudaError_t call_begin_query(runtime_call *call, call_site site);
/* Makes a failure the thread's last error. Returns `error`. */
cudaError_t call_end(runtime_call *call, cudaError_t error);

/* This thread's; NULL outside any. */
runtime_call *call_current(void);
void call_explain(const char *format, ...) PRINTF_LIKE(1);

/* A kernel's fault, which every call returns from now on. cudaSuccess is none. */
cudaError_t call_sticky_error(void);
void call_set_sticky_error(cudaError_t error);

/* For work outside any call. */
void runtime_lock(void);
bool runtime_try_lock(void);
void runtime_unlock(void);
/* Unlocks until the condition is signalled. */
void runtime_await(pthread_cond_t *condition);

cudaError_t call_last_error(bool clears);

/* Whether this thread is in a stream's host function, where calls are not permitted. */
void call_set_in_host_function(bool is_inside);

/* In the child of a fork, where as on a GPU every call fails. */
void call_forbid_all(void);
