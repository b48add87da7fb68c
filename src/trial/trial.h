/* A trial: one job on one device, in a worker. */
#pragma once

#include "trial/worker.h"

enum { PRINTED_LIMIT_BYTES = 16 << 20 };

/* Zeroed is ended. */
typedef struct trial {
    worker *runner;
    const job *work;
    unsigned generation; /* of the worker that holds it; 0 if none does */
    trial_facts facts;
    bool is_running; /* started, and not yet waited for */
    shared_memory outputs;
    shared_memory printing;             /* while it runs */
    size_t change_counts[MOST_BUFFERS]; /* 0 until counted */
    text printed;                       /* by the first launch, also if it faulted */
} trial;

/* Loads the job and runs it exactly once. `sampling` may be NULL; of a job of several launches no
 * sample is taken, and the budget is a limit for the whole. The job must outlive the trial,
 * which the caller ends, also on failure. */
ww_status trial_begin(worker *runner, const job *work, const block_sampling *sampling,
                      trial *begun);

/* The same in two halves, between which the worker takes no other request. Ending a trial that
 * was not waited for stops its worker. */
ww_status trial_start(worker *runner, const job *work, const block_sampling *sampling,
                      trial *begun);
ww_status trial_wait(trial *begun);

/* Frees its place on the device, and keeps what it found. It is loaded again if sampled. */
void trial_unload(trial *unloaded);
void trial_end(trial *ended);

/* If a fault ended the worker that held it, loads it into a new one before anything else, so that
 * its arrays lie as a first trial's do. */
ww_status trial_restore_as_first(trial *first);

/* A buffer's contents after the first launch. */
array_view trial_output(const trial *finished, size_t buffer);

/* The elements of a buffer that the first run changed. Structs count as their fields. */
size_t trial_count_changes(trial *finished, size_t buffer);

/* Whether a buffer of two jobs with the same buffers ended with the same bytes. Structs are
 * left to their fields, so that padding does not count. */
bool trial_outputs_equal(const trial *first, const trial *second, size_t buffer);

/* Lowers the worker's time-out to `slowdown` times the first launch, but not below `shortest_s`. */
void trial_shorten_timeout(const trial *baseline, double slowdown, double shortest_s);

bool trial_has_strays(const trial *finished);

/* The most that the kernel's resources allow, from 0 to 1; NaN on a host. */
double trial_occupancy(const trial *finished);

/* Times uploading the marked buffers and downloading the changed ones. */
ww_status trial_time_copies(trial *timed, const bool is_uploaded[MOST_BUFFERS], copy_times *times);

/* Times trials of one worker in turn. Every sample starts from the job's inputs. Arrays with the
 * same contents are at the same address in all of them, since where an array lies can move a time
 * by a percent or two. The caller releases the timings, also on failure. */
ww_status trial_sample(trial *const *trials, size_t count, const sampling_plan *plan,
                       ww_timing *timings);
