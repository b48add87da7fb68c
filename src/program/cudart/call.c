/* The way into and out of every function of the runtime: its lock, its errors and its observers. */
#include "program/cudart/call.h"

#include "program/cudart/observer.h"

#include <stdarg.h>
#include <stdio.h>
#include <warpwatch/warpwatch.h>

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Atomic cudaError_t sticky_error; /* a host function reads it unlocked */
static bool is_forbidden;
static uint64_t call_count;

static _Thread_local runtime_call *current;
static _Thread_local cudaError_t last_error;
static _Thread_local bool is_in_host_function;

void runtime_lock(void)
{
    pthread_mutex_lock(&lock);
}

bool runtime_try_lock(void)
{
    return pthread_mutex_trylock(&lock) == 0;
}

void runtime_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

void runtime_await(pthread_cond_t *condition)
{
    pthread_cond_wait(condition, &lock);
}

cudaError_t call_begin_query(runtime_call *call, call_site site)
{
    runtime_lock();
    *call = (runtime_call){
        .site = site, .serial = ++call_count, .start_ns = ww_host_time_ns(), .outer = current};
    current = call;
    NOTIFY(begin_call, call);
    if (is_forbidden)
        return REFUSE(cudaErrorInitializationError,
                      "this process was forked after its parent used CUDA");
    return cudaSuccess;
}

cudaError_t call_begin(runtime_call *call, call_site site)
{
    CUDA_TRY(call_begin_query(call, site));
    if (is_in_host_function)
        return REFUSE(cudaErrorNotPermitted, "a stream's host function may not call CUDA");
    return sticky_error;
}

cudaError_t call_end(runtime_call *call, cudaError_t error)
{
    call->error = error;
    call->is_sticky = error != cudaSuccess && error == sticky_error;
    if (error != cudaSuccess && error != cudaErrorNotReady && !call->is_of_library)
        last_error = error;
    NOTIFY(end_call, call);
    current = call->outer;
    runtime_unlock();
    return error;
}

runtime_call *call_current(void)
{
    return current;
}

void call_explain(const char *format, ...)
{
    if (!current)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(current->reason, sizeof current->reason, format, arguments);
    va_end(arguments);
}

cudaError_t call_sticky_error(void)
{
    return sticky_error;
}

void call_set_sticky_error(cudaError_t error)
{
    sticky_error = error;
}

cudaError_t call_last_error(bool clears)
{
    cudaError_t error = last_error ? last_error : sticky_error;
    if (clears)
        last_error = cudaSuccess;
    return error;
}

void call_set_in_host_function(bool is_inside)
{
    is_in_host_function = is_inside;
}

void call_forbid_all(void)
{
    /* Another thread may have held it. */
    lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    is_forbidden = true;
}
