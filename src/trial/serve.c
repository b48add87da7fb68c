/* The worker's process: answering requests on one device. */
#include "trial/serve.h"

#include "base/process.h"
#include "base/units.h"
#include "trial/device_job.h"

#include <fcntl.h>
#include <fenv.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CHANNEL = PROCESS_EXTRA_DESCRIPTOR };

/* A sample's time limit also covers its reset and flush. */
static const double sample_allowance_s = 2;

/* Before this, start-up costs would swell a projection. */
static const double projection_from_ns = 0.5e9;

typedef struct server {
    ww_device *device;
    device_job *device_jobs[MOST_TRIALS];
    stopwatch *watch; /* kept between requests, since setting one up takes a while */
    ww_clock watch_clock;
} server;

/* Ends the worker with the command, even in the middle of an endless kernel. */
static void *follow_command(void *unused)
{
    (void)unused;
    struct pollfd channel = {.fd = CHANNEL, .events = POLLRDHUP};
    while (poll(&channel, 1, -1) <= 0) {
    }
    _exit(0);
}

/* Sends the status, and then its message or the answer. Returns whether the answer went. */
static bool reply(ww_status status, const void *answer, size_t size_bytes)
{
    channel_send(CHANNEL, &status, sizeof status);
    if (status != WW_OK)
        channel_send_span(CHANNEL, string_span(ww_last_error()));
    return status == WW_OK && channel_send(CHANNEL, answer, size_bytes);
}

/* A sample of one launch's blocks would leave the next without its inputs, so a job of several
 * runs whole, and gives up as soon as it is clear that it would take more than its budget. */
static ww_status check_budget(const worker_request *asked, const job_layout *layout,
                              const job_step *step, double spent_ns)
{
    double whole_ns = spent_ns / (double)(step->iteration + 1) * (double)layout->iterations;
    if (!asked->is_sampled || asked->sampling.budget_ns == 0 ||
        step->number == layout_step_count(layout) || spent_ns < projection_from_ns ||
        whole_ns < (double)asked->sampling.budget_ns)
        return WW_OK;
    return FAIL(WW_ERROR_TIMEOUT,
                "the CPU would need about %s for all the launches; use a smaller -n, fewer "
                "--iterations or a longer --timeout",
                units_time(whole_ns).text);
}

/* Each launch is waited for, so that it has a time limit of its own and a fault has a culprit. */
static ww_status launch_each(device_job *work, worker_request *asked)
{
    bool is_single = layout_step_count(&work->layout) == 1;
    int64_t start_ns = ww_host_time_ns();
    for (job_step step = {0}; layout_next_step(&work->layout, &step);) {
        set_process_alarm(asked->timeout_s);
        ww_status status = device_job_launch_step(
            work, &step, asked->is_sampled && is_single ? &asked->sampling : NULL);
        if (status == WW_OK)
            status = ww_device_synchronize(work->device);
        if (status != WW_OK && !is_single)
            set_error("%s\n  in %s, launch %" PRIu64 " of the job", ww_last_error(),
                      work->launches[step.launch].signature.name, step.number);
        WW_TRY(status);
        work->facts.first_launch_ns = (double)(ww_host_time_ns() - start_ns);
        WW_TRY(check_budget(asked, &work->layout, &step, work->facts.first_launch_ns));
    }
    work->facts.sampling = asked->sampling;
    return WW_OK;
}

/* Only this run's printf and assertions reach the user. */
static ww_status launch_first(device_job *work, worker_request *asked, int printed)
{
    int output = dup(STDOUT_FILENO);
    int errors = dup(STDERR_FILENO);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    feclearexcept(FE_OVERFLOW);
    fesetround(asked->rounding_mode);
    ww_status status = launch_each(work, asked);
    fesetround(FE_TONEAREST);
    work->facts.has_overflowed = work->device->info.is_host && fetestexcept(FE_OVERFLOW);
    set_process_alarm(0);
    fflush(stdout);
    clearerr(stdout);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    close(output);
    close(errors);
    return status;
}

/* Takes the descriptors of the inputs and the outputs. */
static ww_status run_device_job(device_job *work, worker_request *asked, const int descriptors[3])
{
    shared_memory outputs = {0};
    size_t size_bytes = work->layout.snapshot_bytes;
    ww_status status = shared_memory_map(descriptors[0], size_bytes, &work->inputs);
    if (shared_memory_map(descriptors[1], size_bytes + UNDEFINED_BYTES, &outputs) != WW_OK)
        status = WW_ERROR_MEMORY;
    if (status == WW_OK)
        status = device_job_set_up(work);
    if (status == WW_OK) {
        work->undefined = outputs.data + size_bytes;
        status = launch_first(work, asked, descriptors[2]);
        work->undefined = work->facts.undefined;
    }
    if (status == WW_OK)
        status = device_job_collect(work, &outputs);
    shared_memory_free(&outputs);
    return status;
}

static bool receive_job(device_job *work, int descriptors[3])
{
    bool is_whole = channel_receive(CHANNEL, &work->layout, sizeof work->layout);
    for (size_t i = 0; is_whole && i < work->layout.launch_count; i++) {
        device_launch *launch = &work->launches[i];
        is_whole = channel_receive(CHANNEL, &launch->signature, sizeof launch->signature) &&
                   channel_receive_text(CHANNEL, &launch->binary);
    }
    return is_whole && channel_receive_descriptor(CHANNEL, &descriptors[0]) &&
           channel_receive_descriptor(CHANNEL, &descriptors[1]) &&
           channel_receive_descriptor(CHANNEL, &descriptors[2]);
}

static bool serve_begin(server *state, worker_request *asked)
{
    device_job *work = calloc(1, sizeof *work);
    int descriptors[3];
    if (!work || !receive_job(work, descriptors)) {
        device_job_free(work);
        return false;
    }
    work->device = state->device;
    ww_status status = run_device_job(work, asked, descriptors);
    close(descriptors[2]);

    size_t slot = 0;
    while (slot < MOST_TRIALS && state->device_jobs[slot])
        slot++;
    if (status == WW_OK && slot == MOST_TRIALS)
        status = FAIL(WW_ERROR_MEMORY, "a worker holds at most %d jobs", MOST_TRIALS);
    work->facts.slot = slot;
    if (reply(status, &work->facts, sizeof work->facts))
        state->device_jobs[slot] = work;
    else
        device_job_free(work);
    return true;
}

typedef struct sampled_job {
    device_job *work;
    server *state;
    const worker_request *asked;
} sampled_job;

/* They share arrays, so each must find what any other changed restored. */
static ww_status reset_all(server *state, const worker_request *asked)
{
    for (size_t i = 0; i < asked->slot_count; i++)
        WW_TRY(device_job_reset(state->device_jobs[asked->slots[i]]));
    return WW_OK;
}

static ww_status share_arrays(server *state, const worker_request *asked, bool is_sharing)
{
    ww_status status = reset_all(state, asked);
    for (size_t i = 1; i < asked->slot_count; i++)
        device_job_borrow(state->device_jobs[asked->slots[i]],
                          is_sharing ? state->device_jobs[asked->slots[0]] : NULL);
    return status;
}

/* The alarm is set here because the launch itself is being timed. */
static ww_status reset_sampled(void *context)
{
    const sampled_job *sampled = context;
    set_process_alarm(0);
    WW_TRY(reset_all(sampled->state, sampled->asked));
    double launches = (double)layout_step_count(&sampled->work->layout);
    set_process_alarm(launches * sampled->asked->timeout_s + sample_allowance_s);
    return WW_OK;
}

static ww_status launch_sampled(void *context)
{
    device_job *work = ((sampled_job *)context)->work;
    for (job_step step = {0}; layout_next_step(&work->layout, &step);)
        WW_TRY(device_job_launch_step(work, &step, NULL));
    return WW_OK;
}

static void drop_stopwatch(server *state)
{
    stopwatch_free(state->watch);
    state->watch = NULL;
}

static ww_status sample(server *state, const worker_request *asked, ww_timing *timings)
{
    if (state->watch_clock != asked->plan.clock)
        drop_stopwatch(state);
    state->watch_clock = asked->plan.clock;
    if (!state->watch)
        WW_TRY(stopwatch_create(state->device, asked->plan.clock, NULL, &state->watch));
    sampled_job sampled[MOST_TRIALS];
    timed_work works[MOST_TRIALS];
    for (size_t i = 0; i < asked->slot_count; i++) {
        sampled[i] = (sampled_job){state->device_jobs[asked->slots[i]], state, asked};
        works[i] = (timed_work){launch_sampled, reset_sampled, &sampled[i],
                                layout_step_count(&sampled[i].work->layout)};
    }
    ww_status status = share_arrays(state, asked, true);
    if (status == WW_OK)
        status = sampler_run(state->watch, &asked->plan, works, asked->slot_count, timings);
    set_process_alarm(0);
    ww_status ending = share_arrays(state, asked, false);
    return status != WW_OK ? status : ending;
}

static void serve_sample(server *state, const worker_request *asked)
{
    ww_timing timings[MOST_TRIALS] = {0};
    bool has_answer = reply(sample(state, asked, timings), NULL, 0);
    for (size_t i = 0; i < asked->slot_count; i++) {
        ww_timing *timing = &timings[i];
        byte_span samples = {timing->samples_ns.items, timing->samples_ns.count * sizeof(double)};
        if (has_answer && channel_send(CHANNEL, &timing->facts, sizeof timing->facts))
            channel_send_span(CHANNEL, samples);
        timing_release(timing);
    }
}

static bool serve_request(server *state)
{
    worker_request asked;
    copy_times times;
    double value;
    if (!channel_receive(CHANNEL, &asked, sizeof asked))
        return false;
    switch (asked.kind) {
    case REQUEST_BEGIN:
        return serve_begin(state, &asked);
    case REQUEST_SAMPLE:
        serve_sample(state, &asked);
        break;
    case REQUEST_END:
        device_job_free(state->device_jobs[asked.slots[0]]);
        state->device_jobs[asked.slots[0]] = NULL;
        break;
    case REQUEST_COPIES:
        reply(device_job_time_copies(state->device_jobs[asked.slots[0]], asked.is_uploaded, &times),
              &times, sizeof times);
        break;
    case REQUEST_CEILING:
        drop_stopwatch(state);
        reply(ceiling_get(state->device, asked.which, asked.is_fresh, &value), &value,
              sizeof value);
        break;
    }
    return true;
}

static bool open_device(const char *device_name, server *state)
{
    int64_t start_ns = ww_host_time_ns();
    device_info info;
    text reason = {0};
    char why_not_gpu[WHY_NOT_GPU_BYTES] = "";
    ww_status status = device_find(device_name, &info, &reason);
    FORMAT(why_not_gpu, "%s", text_string(&reason));
    text_free(&reason);
    if (!reply(status, &info, sizeof info) ||
        !channel_send(CHANNEL, why_not_gpu, sizeof why_not_gpu))
        return false;
    status = device_open(&info, &state->device);
    double startup_ns = (double)(ww_host_time_ns() - start_ns);
    return reply(status, &startup_ns, sizeof startup_ns);
}

int worker_serve(const char *device_name)
{
    fcntl(CHANNEL, F_SETFD, FD_CLOEXEC);
    /* A kernel's fault is an answer, and worth no core file. What it printed first is kept. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setvbuf(stdout, NULL, _IOLBF, 0);
    pthread_t follower;
    if (pthread_create(&follower, NULL, follow_command, NULL) != 0)
        return 1;

    /* The process's end frees everything, sooner than the driver would. */
    static server state;
    if (!open_device(device_name, &state))
        return 1;
    while (serve_request(&state)) {
    }
    return 0;
}
