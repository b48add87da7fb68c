/* Judging one run's outputs by another's on the same inputs. */
#pragma once

#include "commands/explain/fidelity.h"
#include "trial/trial.h"

/* Set the first two fields, which are lent, and zero the rest. */
typedef struct expected_run {
    const trial *run;
    const bool *is_left_out; /* for each buffer */
    bool has_spreads;
    double spreads[MOST_BUFFERS]; /* from run to run; 0 where that is more than rounding */
} expected_run;

/* Anything worse than `least` is FIDELITY_NONE. Where an element seems too far off and the job has
 * atomics, it is run again to learn its own spread. */
fidelity agreement_judge(expected_run *expected, const trial *tried, fidelity least);

/* Whether two runs of one job differ in a buffer by no more than the order of a sum explains. */
bool agreement_is_spread(const trial *first, const trial *second, size_t buffer);
