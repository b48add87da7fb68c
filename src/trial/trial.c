/* Asking a worker for a trial, and reading what it left. */
#include "trial/trial.h"

#include "trial/changes.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

static ww_status send_job(trial *begun, const block_sampling *sampling)
{
    worker *runner = begun->runner;
    const job *work = begun->work;
    WW_TRY(worker_make_ready(runner));
    worker_request sent = {.kind = REQUEST_BEGIN,
                           .timeout_s = runner->timeout_s,
                           .rounding_mode = runner->rounding_mode,
                           .is_sampled = sampling != NULL};
    if (sampling)
        sent.sampling = *sampling;
    int channel = runner->channel;
    bool was_sent = channel_send(channel, &sent, sizeof sent) &&
                    channel_send(channel, &work->layout, sizeof work->layout);
    for (size_t i = 0; was_sent && i < work->layout.launch_count; i++) {
        const kernel_image *image = work->images[i];
        was_sent = channel_send(channel, &image->signature, sizeof image->signature) &&
                   channel_send_span(channel, text_span(&image->binary));
    }
    was_sent = was_sent && channel_send_descriptor(channel, work->inputs->descriptor) &&
               channel_send_descriptor(channel, begun->outputs.descriptor) &&
               channel_send_descriptor(channel, begun->printing.descriptor);
    return was_sent ? WW_OK : worker_fail_lost(runner);
}

/* The worker leaves the description after the outputs, where it outlasts a crash. A value that a
 * GPU would not give may have been an index or a loop's bound, so what followed is not blamed on
 * the kernel. */
static ww_status read_undefined(trial *begun, ww_status status)
{
    const char *description = begun->outputs.data + begun->work->layout.snapshot_bytes;
    FORMAT(begun->facts.undefined, "%.*s", UNDEFINED_BYTES - 1, description);
    if (*description && (status == WW_ERROR_FAULT || status == WW_ERROR_TIMEOUT))
        return FAIL(WW_ERROR_UNSUPPORTED, "%s\n  after that, %s", begun->facts.undefined,
                    ww_last_error());
    return status;
}

ww_status trial_start(worker *runner, const job *work, const block_sampling *sampling, trial *begun)
{
    *begun = (trial){.runner = runner, .work = work};
    WW_TRY(shared_memory_create(work->layout.snapshot_bytes + UNDEFINED_BYTES, &begun->outputs));
    WW_TRY(shared_memory_create(PRINTED_LIMIT_BYTES, &begun->printing));
    /* So that an endless kernel that prints cannot fill the host's memory. */
    fcntl(begun->printing.descriptor, F_ADD_SEALS, F_SEAL_GROW);
    WW_TRY(send_job(begun, sampling));
    begun->is_running = true;
    return WW_OK;
}

ww_status trial_wait(trial *begun)
{
    begun->is_running = false;
    ww_status status = worker_receive(begun->runner, true, &begun->facts, sizeof begun->facts);
    if (status == WW_OK)
        begun->generation = begun->runner->generation;
    shared_memory *printing = &begun->printing;
    off_t size = lseek(printing->descriptor, 0, SEEK_CUR);
    if (size > 0)
        text_append(&begun->printed, printing->data, smaller((size_t)size, printing->size_bytes));
    shared_memory_free(printing);
    return read_undefined(begun, status);
}

ww_status trial_begin(worker *runner, const job *work, const block_sampling *sampling, trial *begun)
{
    WW_TRY(trial_start(runner, work, sampling, begun));
    return trial_wait(begun);
}

static bool is_loaded(const trial *asked)
{
    return asked->generation != 0 && asked->generation == asked->runner->generation &&
           asked->runner->process != 0;
}

void trial_unload(trial *unloaded)
{
    if (is_loaded(unloaded)) {
        worker_request sent = {
            .kind = REQUEST_END, .slot_count = 1, .slots = {unloaded->facts.slot}};
        channel_send(unloaded->runner->channel, &sent, sizeof sent);
    }
    unloaded->generation = 0;
}

void trial_end(trial *ended)
{
    if (ended->is_running)
        worker_stop(ended->runner);
    ended->is_running = false;
    trial_unload(ended);
    shared_memory_free(&ended->printing);
    shared_memory_free(&ended->outputs);
    text_free(&ended->printed);
}

array_view trial_output(const trial *finished, size_t buffer)
{
    bool was_changed = finished->facts.buffers[buffer].was_changed;
    return buffer_view(&finished->work->layout.buffers[buffer],
                       was_changed ? &finished->outputs : finished->work->inputs);
}

size_t trial_count_changes(trial *finished, size_t buffer)
{
    const job *work = finished->work;
    if (!finished->facts.buffers[buffer].was_changed ||
        work->layout.buffers[buffer].field_count > 0)
        return 0;
    if (finished->change_counts[buffer] > 0)
        return finished->change_counts[buffer];
    array_view before = buffer_view(&work->layout.buffers[buffer], work->inputs);
    const void *after = trial_output(finished, buffer).data;
    size_t size = element_info(before.type)->size_bytes;
    size_t count = 0;
    for (size_t i = 0; i < before.count; i++)
        count += !is_same_at(before.data, after, i, size);
    finished->change_counts[buffer] = count;
    return count;
}

bool trial_outputs_equal(const trial *first, const trial *second, size_t buffer)
{
    const void *one = trial_output(first, buffer).data;
    const void *other = trial_output(second, buffer).data;
    return one == other || first->work->layout.buffers[buffer].field_count > 0 ||
           memcmp(one, other, buffer_bytes(&first->work->layout.buffers[buffer])) == 0;
}

double trial_occupancy(const trial *finished)
{
    if (finished->facts.resident_blocks < 0)
        return NAN;
    size_t threads =
        round_up(shape_block_threads(&finished->work->layout.launches[0].shape), WARP_THREADS);
    return (double)threads * finished->facts.resident_blocks /
           finished->runner->device.multiprocessor_threads;
}

void trial_shorten_timeout(const trial *baseline, double slowdown, double shortest_s)
{
    double slowest_s = slowdown * baseline->facts.first_launch_ns / 1e9;
    baseline->runner->timeout_s = fmin(baseline->runner->timeout_s, fmax(slowest_s, shortest_s));
}

bool trial_has_strays(const trial *finished)
{
    for (size_t i = 0; i < finished->work->layout.buffer_count; i++)
        if (finished->facts.buffers[i].stray_count > 0)
            return true;
    return false;
}

/* Unless it is loaded. The first launch's outputs and facts stay as they were. */
static ww_status load_again(trial *unloaded)
{
    if (is_loaded(unloaded))
        return WW_OK;
    trial again;
    ww_status status = trial_begin(unloaded->runner, unloaded->work, NULL, &again);
    unloaded->generation = again.generation;
    unloaded->facts.slot = again.facts.slot;
    again.generation = 0;
    trial_end(&again);
    return status;
}

ww_status trial_restore_as_first(trial *first)
{
    if (!is_loaded(first))
        worker_stop(first->runner);
    return load_again(first);
}

ww_status trial_time_copies(trial *timed, const bool is_uploaded[MOST_BUFFERS], copy_times *times)
{
    WW_TRY(load_again(timed));
    worker *runner = timed->runner;
    worker_request sent = {.kind = REQUEST_COPIES, .slot_count = 1, .slots = {timed->facts.slot}};
    memcpy(sent.is_uploaded, is_uploaded, sizeof sent.is_uploaded);
    bool was_sent = channel_send(runner->channel, &sent, sizeof sent);
    return worker_receive(runner, was_sent, times, sizeof *times);
}

static bool receive_timing(int channel, ww_timing *timing)
{
    text samples = {0};
    bool is_whole = channel_receive(channel, &timing->facts, sizeof timing->facts) &&
                    channel_receive_text(channel, &samples);
    timing->samples_ns.items = (double *)samples.data;
    timing->samples_ns.count = samples.size / sizeof(double);
    timing->samples_ns.capacity = timing->samples_ns.count;
    return is_whole;
}

ww_status trial_sample(trial *const *trials, size_t count, const sampling_plan *plan,
                       ww_timing *timings)
{
    worker *runner = trials[0]->runner;
    worker_request sent = {
        .kind = REQUEST_SAMPLE, .timeout_s = runner->timeout_s, .slot_count = count, .plan = *plan};
    sent.plan.has_run = true;
    for (size_t i = 0; i < count; i++) {
        WW_TRY(load_again(trials[i]));
        sent.slots[i] = trials[i]->facts.slot;
    }
    WW_TRY(worker_receive(runner, channel_send(runner->channel, &sent, sizeof sent), NULL, 0));
    for (size_t i = 0; i < count; i++)
        if (!receive_timing(runner->channel, &timings[i]))
            return worker_fail_lost(runner);
    return WW_OK;
}
