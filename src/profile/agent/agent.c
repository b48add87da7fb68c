/* The agent's life in a process: its start, and forks. */
#include "profile/agent/agent.h"

#include "nvidia/cupti_library.h"
#include "profile/agent/callbacks.h"
#include "profile/agent/capture.h"
#include "profile/agent/flusher.h"
#include "profile/agent/recorded_process.h"
#include "profile/agent/spool.h"
#include "profile/agent/tracing.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_prepared;
static bool is_recording;
static bool has_cuda;

static void before_fork(void)
{
    if (has_cuda && !agent_is_stale_copy)
        flusher_hold();
}

static void after_fork_in_parent(void)
{
    if (!has_cuda || agent_is_stale_copy)
        return;
    flusher_release();
    static atomic_flag is_noted = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_noted))
        spool_note(false,
                   "it forked after CUDA had started. CUDA does not work in such a child, so "
                   "one is recorded only if it goes on to start another program");
}

/* Before CUDA has started, the child is free to begin a spool of its own. */
static void after_fork_in_child(void)
{
    spool_forget();
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    agent_is_stale_copy = has_cuda;
    is_prepared = agent_is_stale_copy;
    is_recording = false;
}

/* With CUDA the flusher has closed the spool already, if it could. */
__attribute__((destructor)) static void close_without_cuda(void)
{
    if (is_recording && !has_cuda)
        spool_flush(SPOOL_CLOSED);
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static bool prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    return recorded_process_begin();
}

bool agent_prepare(void)
{
    if (!is_prepared) {
        pthread_mutex_lock(&lock);
        if (!is_prepared)
            is_recording = prepare();
        is_prepared = true;
        pthread_mutex_unlock(&lock);
    }
    return is_recording;
}

static int driver_version(void)
{
    __typeof__(cuDriverGetVersion) *read_version;
    library_bind_driver_function("cuDriverGetVersion", &read_version);
    int version = 0;
    return read_version && read_version(&version) == CUDA_SUCCESS ? version : 0;
}

static ww_status start_recording(void)
{
    if (cupti_load(driver_version()) != WW_OK) {
        text places = {0};
        library_describe_places("cupti", &places);
        set_error("%s. CUPTI comes with the CUDA toolkit and with NVIDIA's nvidia-cuda-cupti "
                  "wheel. It was sought in:%s",
                  ww_last_error(), text_string(&places));
        text_free(&places);
        return WW_ERROR_DEVICE;
    }
    if ((agent.flags & AGENT_CAPTURES) && capture_start(getenv(SPOOL_FOLDER_VARIABLE)) != WW_OK) {
        agent.flags &= ~AGENT_CAPTURES;
        spool_note(false, "no launch was captured: %s", ww_last_error());
    }
    WW_TRY(callbacks_start());
    WW_TRY(tracing_start());
    return flusher_start();
}

/* The driver calls this while it starts. Anything but success would fail the program's call. */
AGENT_ENTRY int InitializeInjection(void)
{
    if (!agent_prepare() || has_cuda)
        return 1;
    recorded_process_announce();
    int64_t start_ns = agent_time_ns();
    has_cuda = true;
    spool_mark_cuda();
    ww_status status = start_recording();
    if (status != WW_OK)
        spool_note(true, "nothing was recorded, because %s", ww_last_error());
    spool_put_span(SPAN_STARTUP, recorded_process_start_ns(), start_ns);
    spool_put_span(SPAN_PROFILER, start_ns, agent_time_ns());
    spool_flush(status == WW_OK ? SPOOL_OPEN : SPOOL_CLOSED);
    return 1;
}
