/* The worker's side: answering requests on one device. */
#include "base/process.h"
#include "base/units.h"
#include "trial/device_job.h"
#include "trial/protocol.h"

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

/* Returns whether the answer should follow. */
static bool reply(ww_status status)
{
    channel_send(CHANNEL, &status, sizeof status);
    if (status != WW_OK)
        channel_send_span(CHANNEL, string_span(ww_last_error()));
    return status == WW_OK;
}

/* A sample of one launch's blocks would leave the next without its inputs, so a job of several
 * runs whole, and gives up as soon as it is clear that it would take more than its budget. */
static ww_status check_budget(const request *asked, const job_layout *layout, const job_step *step,
                              double spent_ns)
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
static ww_status launch_each(device_job *placed_job, request *asked)
{
    bool is_single = layout_step_count(&placed_job->layout) == 1;
    int64_t start_ns = ww_host_time_ns();
    for (job_step step = {0}; layout_next_step(&placed_job->layout, &step);) {
        set_process_alarm(asked->timeout_s);
        ww_status status = device_job_launch_step(
            placed_job, &step, asked->is_sampled && is_single ? &asked->sampling : NULL);
        if (status == WW_OK)
            status = ww_device_synchronize(placed_job->device);
        if (status != WW_OK && !is_single)
            set_error("%s\n  in %s, launch %" PRIu64 " of the job", ww_last_error(),
                      placed_job->launches[step.launch].signature.name, step.number);
        WW_TRY(status);
        placed_job->facts.first_launch_ns = (double)(ww_host_time_ns() - start_ns);
        WW_TRY(check_budget(asked, &placed_job->layout, &step, placed_job->facts.first_launch_ns));
    }
    placed_job->facts.sampling = asked->sampling;
    return WW_OK;
}

/* Only this run's printf and assertions reach the user. */
static ww_status launch_first(device_job *placed_job, request *asked, int printed)
{
    int output = dup(STDOUT_FILENO);
    int errors = dup(STDERR_FILENO);
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    feclearexcept(FE_OVERFLOW);
    fesetround(asked->rounding_mode);
    ww_status status = launch_each(placed_job, asked);
    fesetround(FE_TONEAREST);
    placed_job->facts.has_overflowed =
        placed_job->device->info.is_host && fetestexcept(FE_OVERFLOW);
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
static ww_status run_device_job(device_job *placed_job, request *asked, const int descriptors[3])
{
    shared_memory outputs = {0};
    size_t size_bytes = placed_job->layout.snapshot_bytes;
    ww_status status = shared_memory_map(descriptors[0], size_bytes, &placed_job->inputs);
    if (shared_memory_map(descriptors[1], size_bytes + UNDEFINED_BYTES, &outputs) != WW_OK)
        status = WW_ERROR_MEMORY;
    if (status == WW_OK)
        status = device_job_set_up(placed_job);
    if (status == WW_OK) {
        placed_job->undefined = outputs.data + size_bytes;
        status = launch_first(placed_job, asked, descriptors[2]);
        placed_job->undefined = placed_job->facts.undefined;
    }
    if (status == WW_OK)
        status = device_job_collect(placed_job, &outputs);
    shared_memory_free(&outputs);
    return status;
}

static bool receive_stage(device_job *placed_job, int descriptors[3])
{
    bool is_whole = channel_receive(CHANNEL, &placed_job->layout, sizeof placed_job->layout);
    for (size_t i = 0; is_whole && i < placed_job->layout.launch_count; i++) {
        device_launch *launch = &placed_job->launches[i];
        is_whole = channel_receive(CHANNEL, &launch->signature, sizeof launch->signature) &&
                   channel_receive_text(CHANNEL, &launch->binary);
    }
    return is_whole && channel_receive_descriptor(CHANNEL, &descriptors[0]) &&
           channel_receive_descriptor(CHANNEL, &descriptors[1]) &&
           channel_receive_descriptor(CHANNEL, &descriptors[2]);
}

static bool serve_begin(server *state, request *asked)
{
    device_job *placed_job = calloc(1, sizeof *placed_job);
    int descriptors[3];
    if (!placed_job || !receive_stage(placed_job, descriptors)) {
        device_job_free(placed_job);
        return false;
    }
    placed_job->device = state->device;
    ww_status status = run_device_job(placed_job, asked, descriptors);
    close(descriptors[2]);

    size_t slot = 0;
    while (slot < MOST_TRIALS && state->device_jobs[slot])
        slot++;
    if (status == WW_OK && slot == MOST_TRIALS)
        status = FAIL(WW_ERROR_MEMORY, "a worker holds at most %d jobs", MOST_TRIALS);
    if (!reply(status)) {
        device_job_free(placed_job);
        return true;
    }
    state->device_jobs[slot] = placed_job;
    placed_job->facts.slot = slot;
    return channel_send(CHANNEL, &placed_job->facts, sizeof placed_job->facts);
}

typedef struct guarded_stage {
    device_job *placed_job;
    server *state;
    const request *asked;
} guarded_stage;

/* They share arrays, so each must find what any other changed restored. */
static ww_status reset_all(server *state, const request *asked)
{
    for (size_t i = 0; i < asked->slot_count; i++)
        WW_TRY(device_job_reset(state->device_jobs[asked->slots[i]]));
    return WW_OK;
}

static ww_status share_arrays(server *state, const request *asked, bool is_sharing)
{
    ww_status status = reset_all(state, asked);
    for (size_t i = 1; i < asked->slot_count; i++)
        device_job_borrow(state->device_jobs[asked->slots[i]],
                          is_sharing ? state->device_jobs[asked->slots[0]] : NULL);
    return status;
}

/* The alarm is set here because the launch itself is being timed. */
static ww_status reset_guarded(void *context)
{
    const guarded_stage *guarded = context;
    set_process_alarm(0);
    WW_TRY(reset_all(guarded->state, guarded->asked));
    double launches = (double)layout_step_count(&guarded->placed_job->layout);
    set_process_alarm(launches * guarded->asked->timeout_s + sample_allowance_s);
    return WW_OK;
}

static ww_status launch_guarded(void *context)
{
    return device_job_launch(((guarded_stage *)context)->placed_job);
}

static void drop_stopwatch(server *state)
{
    stopwatch_free(state->watch);
    state->watch = NULL;
}

static ww_status sample(server *state, const request *asked, ww_timing *timings)
{
    if (state->watch_clock != asked->plan.clock)
        drop_stopwatch(state);
    state->watch_clock = asked->plan.clock;
    if (!state->watch)
        WW_TRY(stopwatch_create(state->device, asked->plan.clock, NULL, &state->watch));
    guarded_stage guarded[MOST_TRIALS];
    timed_work works[MOST_TRIALS];
    for (size_t i = 0; i < asked->slot_count; i++) {
        guarded[i] = (guarded_stage){state->device_jobs[asked->slots[i]], state, asked};
        works[i] = (timed_work){launch_guarded, reset_guarded, &guarded[i],
                                layout_step_count(&guarded[i].placed_job->layout)};
    }
    ww_status status = share_arrays(state, asked, true);
    if (status == WW_OK)
        status = sampler_run(state->watch, &asked->plan, works, asked->slot_count, timings);
    set_process_alarm(0);
    ww_status ending = share_arrays(state, asked, false);
    return status != WW_OK ? status : ending;
}

static void serve_sample(server *state, const request *asked)
{
    ww_timing timings[MOST_TRIALS] = {0};
    bool has_answer = reply(sample(state, asked, timings));
    for (size_t i = 0; i < asked->slot_count; i++) {
        ww_timing *timing = &timings[i];
        byte_span samples = {timing->samples_ns.items, timing->samples_ns.count * sizeof(double)};
        if (has_answer && channel_send(CHANNEL, &timing->facts, sizeof timing->facts))
            channel_send_span(CHANNEL, samples);
        timing_release(timing);
    }
}

static void serve_copies(server *state, const request *asked)
{
    copy_times times;
    if (reply(device_job_time_copies(state->device_jobs[asked->slots[0]], asked->is_uploaded,
                                     &times)))
        channel_send(CHANNEL, &times, sizeof times);
}

static void serve_ceiling(server *state, const request *asked)
{
    double value;
    if (reply(ceiling_get(state->device, asked->which, asked->is_fresh, &value)))
        channel_send(CHANNEL, &value, sizeof value);
}

static bool serve_request(server *state)
{
    request asked;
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
        serve_copies(state, &asked);
        break;
    case REQUEST_CEILING:
        drop_stopwatch(state);
        serve_ceiling(state, &asked);
        break;
    }
    return true;
}

static bool open_device(const char *device_name, server *state)
{
    int64_t start_ns = ww_host_time_ns();
    device_info info;
    text reason = {0};
    char why_not_gpu[sizeof((worker *)NULL)->why_not_gpu] = "";
    ww_status status = device_find(device_name, &info, &reason);
    FORMAT(why_not_gpu, "%s", text_string(&reason));
    text_free(&reason);
    if (!reply(status) || !channel_send(CHANNEL, &info, sizeof info) ||
        !channel_send(CHANNEL, why_not_gpu, sizeof why_not_gpu) ||
        !reply(device_open(&info, &state->device)))
        return false;
    double startup_ns = (double)(ww_host_time_ns() - start_ns);
    return channel_send(CHANNEL, &startup_ns, sizeof startup_ns);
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
