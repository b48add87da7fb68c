/* Finding what a job writes of an array, by starting that array from poison. An element that is
 * written with the value it already had shows in no other way. */
#pragma once

#include "load/loaded_job.h"
#include "verify/rerun.h"

/* Zeroed is not yet tried. */
typedef struct poison_outcome {
    bool was_tried;
    /* For each element. NULL if the array's first contents matter to the job, as when it works in
     * place or accumulates, or if it cannot run without them. */
    bool *is_written;
    size_t written_count;
} poison_outcome;

/* Whether the buffer was given contents that could be the answer, and may be an output. */
bool poison_could_show(const loaded_job *kernel, const job *work, size_t buffer);

/* Whether the text of the job's kernels leaves open that they read the buffer. */
bool job_may_read(const job *work, size_t buffer);

/* Writes over a buffer in a snapshot. No element is left equal to the finished run's output. */
void poison_write(const trial *finished, size_t buffer, const shared_memory *inputs);

/* Runs a build again with one buffer poisoned. The caller frees `is_written`. */
poison_outcome poison_try(const job_build *base, size_t buffer);
