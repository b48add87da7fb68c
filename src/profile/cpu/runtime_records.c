/* What the CPU's runtime records of a program that `profile` or `nvprof` runs. It is part of the
 * runtime library, and writes the spool that the agent writes beside a GPU. */
#include "profile/agent/recorded_process.h"
#include "profile/agent/sites.h"
#include "profile/agent/spool.h"
#include "profile/agent/uploads.h"
#include "program/cudart/call.h"
#include "program/cudart/observer.h"
#include "program/cudart/queue.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FLUSH_PERIOD_US = 20000, SMALLEST_ARRAY_BYTES = 2048, CONTEXT = 1, UUID_BYTES = 16 };

/* CUPTI's numbers, which profiles store. */
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 8, HOST_TO_HOST = 9 };
enum { IN_PAGEABLE = 1, IN_PINNED = 2, IN_DEVICE = 3, IN_MANAGED = 5 };
enum { LEGACY_STREAM = 7 };

static pthread_mutex_t closing = PTHREAD_MUTEX_INITIALIZER;
static bool is_closed;

/* Work runs later than its call, so it is recorded if it was submitted while recording. These are
 * the serials of the calls at which recording paused and went on, in turn. */
static LIST(uint64_t) switches;

/* The serials of the calls that launched a graph, in order. */
static LIST(uint64_t) graph_launches;

static void close_spool(spool_ending ending)
{
    pthread_mutex_lock(&closing);
    if (!is_closed)
        spool_flush(ending);
    is_closed |= ending != SPOOL_OPEN;
    pthread_mutex_unlock(&closing);
}

static void *keep_flushing(void *unused)
{
    int64_t start_ns = agent_time_ns();
    while (!agent.timeout_s || (agent_time_ns() - start_ns) / 1000000000 < agent.timeout_s) {
        usleep(FLUSH_PERIOD_US);
        close_spool(SPOOL_OPEN);
    }
    close_spool(SPOOL_TIMED_OUT);
    kill(getpid(), SIGKILL);
    return unused;
}

/* The program's signals are for its own threads. */
static void start_flushing(void)
{
    sigset_t all, previous;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    if (pthread_create(&thread, NULL, keep_flushing, NULL) == 0)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

static void forget_in_child(void)
{
    spool_forget();
    closing = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static bool start(void)
{
    if (!recorded_process_begin())
        return false;
    recorded_process_announce();
    spool_mark_cuda();
    spool_put(RECORD_DEVICE, (const int64_t[DEVICE_NUMBERS + UUID_BYTES]){0},
              DEVICE_NUMBERS + UUID_BYTES, "the CPU");
    spool_note(false,
               "it was built by `warpwatch nvcc`, so these times are a CPU's, and say little "
               "about a GPU's. Kernels and copies run one at a time, when it waits for them");
    if (agent.flags & AGENT_CAPTURES)
        spool_note(false, "no launch is captured from such a program: `warpwatch explain FILE.cu` "
                          "takes one from its main()");
    spool_put_span(SPAN_STARTUP, recorded_process_start_ns(), agent_time_ns());
    if (agent_is_paused && LIST_PUSH(&switches, 0) != WW_OK)
        spool_count_lost(1);
    pthread_atfork(NULL, NULL, forget_in_child);
    start_flushing();
    return true;
}

static bool was_recording(uint64_t call_serial)
{
    size_t passed = switches.count;
    while (passed > 0 && switches.items[passed - 1] > call_serial)
        passed--;
    return passed % 2 == 0;
}

static void set_paused(bool is_paused, const runtime_call *call)
{
    if (is_paused == agent_is_paused || LIST_PUSH(&switches, call->serial) != WW_OK)
        return;
    queue_run_all();
    agent_is_paused = is_paused;
    SPOOL_PUT(RECORD_PAUSE, NULL, agent_time_ns(), is_paused);
}

static const char *name_of(const program_kernel *kernel)
{
    return *kernel->loaded.symbol ? kernel->loaded.symbol : kernel->host->name;
}

static void end_call(const runtime_call *call)
{
    enum { NAME_POSITION = 3 };
    if (call->error && call->launch.kernel && !agent_is_paused)
        spool_put_named(RECORD_FAILED_LAUNCH, (int64_t[]){(int64_t)call->serial, 0}, 2, 1,
                        name_of(call->launch.kernel), NULL);
    if ((agent.flags & AGENT_TAKES_SITES) && !agent_is_paused &&
        (call->is_of_library || sites_are_for(call->site.name)))
        sites_record(call->serial);
    if (string_equal(call->site.name, "cudaProfilerStart"))
        set_paused(false, call);
    else if (string_equal(call->site.name, "cudaProfilerStop") && (agent.flags & AGENT_OBEYS_STOP))
        set_paused(true, call);
    else if (!agent_is_paused && (agent.flags & AGENT_TRACES_RUNTIME))
        spool_put_named(RECORD_CALL,
                        (int64_t[]){call->start_ns - agent.origin_ns, agent_time_ns(),
                                    (int64_t)call->serial, 0, syscall(SYS_gettid), call->error},
                        6, NAME_POSITION, call->site.name, NULL);
}

static void allocated(const allocation *made)
{
    const runtime_call *call = call_current();
    if (call && !agent_is_paused && made->kind == MEMORY_DEVICE && !made->is_internal &&
        !made->name)
        SPOOL_PUT(RECORD_ALLOCATION, NULL, (int64_t)call->serial, (int64_t)made->size_bytes);
}

static int64_t memory_of(const memory_range *range)
{
    if (!range->owner)
        return IN_PAGEABLE;
    if (range->owner->kind == MEMORY_PINNED || range->owner->kind == MEMORY_REGISTERED)
        return IN_PINNED;
    return range->owner->kind == MEMORY_MANAGED ? IN_MANAGED : IN_DEVICE;
}

static int64_t direction_of(const operation *copy)
{
    bool is_from_host = memory_of(&copy->ranges[1]) <= IN_PINNED;
    if (memory_of(&copy->ranges[0]) <= IN_PINNED)
        return is_from_host ? HOST_TO_HOST : DEVICE_TO_HOST;
    return is_from_host ? HOST_TO_DEVICE : DEVICE_TO_DEVICE;
}

static size_t size_of(const memory_range *range)
{
    return range->width_bytes * range->rows * range->slices;
}

static int compare_serials(const void *first, const void *second)
{
    uint64_t one = *(const uint64_t *)first, other = *(const uint64_t *)second;
    return (one > other) - (one < other);
}

static bool is_of_graph(const operation *asked)
{
    return graph_launches.count > 0 &&
           bsearch(&asked->call_serial, graph_launches.items, graph_launches.count,
                   sizeof(uint64_t), compare_serials);
}

static void submitted(const operation *queued)
{
    const memory_range *source = &queued->ranges[1];
    const runtime_call *call = call_current();
    if (call && string_starts(call->site.name, "cudaGraphLaunch") && !is_of_graph(queued) &&
        LIST_PUSH(&graph_launches, queued->call_serial) != WW_OK)
        spool_count_lost(1);
    if (queued->kind == OPERATION_COPY && !agent_is_paused &&
        direction_of(queued) == HOST_TO_DEVICE && size_of(source) >= SMALLEST_ARRAY_BYTES &&
        size_of(source) == range_span_bytes(source))
        uploads_observe(queued->is_staged ? queued->payload : range_bytes(source), size_of(source),
                        (uint32_t)queued->call_serial);
}

#define WORK_VALUES(done)                                                                          \
    (done)->start_ns - agent.origin_ns, (done)->end_ns - agent.origin_ns,                          \
        (int64_t)(done)->call_serial, 0, CONTEXT, LEGACY_STREAM + (int64_t)(done)->stream->number, \
        is_of_graph(done)

static void put_kernel(const operation *done, const char *name)
{
    enum { NAME_POSITION = 7 };
    const kernel_launch *launch = &done->launch;
    int64_t values[] = {WORK_VALUES(done),
                        0,
                        launch->grid[0],
                        launch->grid[1],
                        launch->grid[2],
                        launch->block[0],
                        launch->block[1],
                        launch->block[2],
                        0,
                        launch->kernel ? launch->kernel->loaded.static_shared_bytes : 0,
                        (int64_t)launch->shared_bytes};
    spool_put_named(RECORD_KERNEL, values, COUNT_OF(values), NAME_POSITION, name, NULL);
}

static void after_run(const operation *done, cudaError_t error)
{
    (void)error;
    if (!(agent.flags & AGENT_TRACES_GPU) || !was_recording(done->call_serial))
        return;
    const memory_range *target = &done->ranges[0];
    if (done->kind == OPERATION_LAUNCH)
        put_kernel(done, name_of(done->launch.kernel));
    else if (done->kind == OPERATION_LIBRARY)
        put_kernel(done, done->site.name);
    else if (done->kind == OPERATION_FILL)
        SPOOL_PUT(RECORD_COPY, NULL, WORK_VALUES(done), DIRECTION_FILL, (int64_t)size_of(target), 0,
                  memory_of(target));
    else if (done->kind == OPERATION_COPY && direction_of(done) != HOST_TO_HOST)
        SPOOL_PUT(RECORD_COPY, NULL, WORK_VALUES(done), direction_of(done),
                  (int64_t)size_of(target), memory_of(&done->ranges[1]), memory_of(target));
}

/* Many programs return from main() without waiting for their last kernel. */
static void end(void)
{
    int64_t start_ns = agent_time_ns();
    queue_run_all();
    spool_put_span(SPAN_EXIT, start_ns, agent_time_ns());
    close_spool(SPOOL_CLOSED);
}

const runtime_observer profile_observer = {.start = start,
                                           .end_call = end_call,
                                           .allocated = allocated,
                                           .submitted = submitted,
                                           .after_run = after_run,
                                           .end = end};
