/* A build run again with one thing changed. */
#pragma once

#include "source/edits.h"
#include "trial/context.h"
#include "trial/job_build.h"

/* Zeroed is not yet tried. It must not be moved once prepared. */
typedef struct rerun {
    bool was_tried;
    job_build *build; /* NULL if it failed */
    shared_memory inputs;
    text source; /* if it is built from another than its base */
} rerun;

/* Makes `build` a copy of the base, with its images and inputs borrowed. The caller frees *again,
 * also on failure. */
ww_status rerun_prepare(const job_build *base, rerun *again);

/* Gives it a copy of those inputs, but for any buffers that the caller marks, and then fills. */
ww_status rerun_copy_inputs(rerun *again, const bool *is_replaced);

/* The share by which a value changes. `random` is its own, in [0, 1), and `unit` is the share that
 * moves a value of its type by about one unit in the last place. */
typedef double (*float_change)(const void *shared, double random, double unit);

/* Copies the inputs, and changes the floats of each array and argument. A whole number stays: it
 * is exact, and often an index or a bound, where a change crosses a step. */
ww_status rerun_change_floats(rerun *again, float_change change, const void *shared, uint64_t seed);

typedef void (*token_editor)(const token *word, edit_list *edits);

/* Builds it from its source with each token edited, those of macros too. It fails if none is. */
ww_status rerun_edit_source(rerun *again, token_editor edit_token, const device_info *device);

/* Runs it once, and frees its place on the device. Writing out of bounds is a fault. */
ww_status rerun_launch(rerun *again, worker *runner);

/* The same on inputs that may make it endless, so with a time-out that suits the base's run. */
ww_status rerun_launch_briefly(rerun *again, const job_build *base);

/* The same on the CPU, in a rounding mode of <fenv.h>. A GPU's kernel is built again, and runs as
 * many blocks as there is time for. */
ww_status rerun_launch_on_cpu(rerun *again, const job_build *base, command_context *context,
                              int rounding_mode);

/* Marks it as tried, and empties it if it failed. Returns `status`. */
ww_status rerun_settle(rerun *again, ww_status status);

void rerun_free(rerun *freed);
