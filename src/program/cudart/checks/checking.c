/* Listening to the runtime for the checks, and logging failed calls and early clocks. */
#include "program/cudart/checks/checking.h"

#include "program/cudart/checks/crashes.h"
#include "program/cudart/checks/host_blocks.h"
#include "program/cudart/checks/memory_use.h"
#include "program/cudart/checks/work_order.h"
#include "program/cudart/queue.h"

static bool has_ended;

/* Whether this thread has read a clock, and its latest launch since then. */
static _Thread_local bool has_read_clock;
static _Thread_local uint32_t timed_launch;

static bool start(void)
{
    if (!sites_start())
        return false;
    crashes_catch();
    return true;
}

static bool asks_for_error(const runtime_call *call)
{
    return string_equal(call->site.name, "cudaGetLastError") ||
           string_equal(call->site.name, "cudaPeekAtLastError");
}

/* For a query, "not ready" is an answer. */
static bool has_failed(const runtime_call *call)
{
    if (call->error == cudaErrorNotReady)
        return string_starts(call->site.name, "cudaEventElapsedTime");
    return call->error != cudaSuccess;
}

static void log_failure(const runtime_call *call)
{
    /* After a kernel's fault every call fails, and a few show whether the program asks. */
    if (call->is_sticky && checks_log->host_defect_count >= MOST_HOST_DEFECTS / 2)
        return;
    const tracked_allocation *freed = memory_use_find(call->freed_argument);
    host_defect_kind kind = freed ? HOST_FREED_ARGUMENT : HOST_FAILED_CALL;
    const char *error = call->is_of_library ? "an error status" : cudaGetErrorName(call->error);
    host_defect *found = host_defect_add(call->is_sticky ? HOST_CALL_AFTER_FAULT : kind,
                                         site_of_call(&call->site), error);
    if (!found || found->count > 1)
        return;
    FORMAT(found->reason, "%s", call->reason);
    found->allocation = freed ? (uint32_t)(freed - checks_log->registry.items) : 0;
}

static void end_call(const runtime_call *call)
{
    checks_lock();
    if (asks_for_error(call)) {
        for (size_t i = 0; i < checks_log->host_defect_count; i++)
            checks_log->host_defects[i].is_asked = true;
    } else if (has_failed(call) && !call->outer && !has_ended) {
        log_failure(call);
    }
    checks_unlock();
}

static void allocated(const allocation *made)
{
    checks_lock();
    memory_use_add(made);
    checks_unlock();
}

static void released(const allocation *freed)
{
    checks_lock();
    memory_use_release(freed);
    checks_unlock();
}

static void submitted(const operation *queued)
{
    checks_lock();
    uint32_t serial = work_order_submit(queued);
    if (queued->kind == OPERATION_LAUNCH && has_read_clock)
        timed_launch = serial;
    if (queued->kind == OPERATION_COPY)
        host_blocks_check_copy(queued);
    checks_unlock();
}

static void before_run(const operation *next)
{
    checks_lock();
    work_order_begin(next);
    memory_use_begin(next);
    checks_unlock();
}

static void after_run(const operation *done, cudaError_t error)
{
    checks_lock();
    memory_use_end(done);
    if (error != cudaSuccess && done->kind == OPERATION_LAUNCH) {
        uint32_t site = checks_log->streams.work[checks_log->running.number].site;
        host_defect *found = host_defect_add(HOST_FAILED_KERNEL, site, cudaGetErrorName(error));
        if (found)
            FORMAT(found->reason, "%s", checks_log->kernel_log.message);
    }
    checks_log->running_kernel = 0;
    checks_unlock();
}

static void waited(stream_point point)
{
    checks_lock();
    work_order_wait(point);
    checks_unlock();
}

/* A GPU would have begun what is still queued. */
static void end(void)
{
    queue_run_all();
    has_ended = true;
    crashes_yield();
}

void checking_note_clock(void)
{
    uint32_t launch = timed_launch;
    has_read_clock = true;
    timed_launch = 0;
    if (launch == 0 || memory_use_is_in_stream())
        return;
    checks_lock();
    host_defect *found = work_order_is_waited(launch)
                             ? NULL
                             : host_defect_add(HOST_EARLY_CLOCK, site_of_caller(), "");
    if (found && found->count == 1)
        found->other_site = checks_log->streams.work[launch].site;
    checks_unlock();
}

const runtime_observer checking_observer = {.start = start,
                                            .end_call = end_call,
                                            .allocated = allocated,
                                            .released = released,

                                            .submitted = submitted,
                                            .before_run = before_run,
                                            .after_run = after_run,
                                            .waited = waited,
                                            .end = end};
