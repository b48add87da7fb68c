/* The job as given, and its outputs on several inputs, which every fix is compared with. */
#pragma once

#include "commands/explain/agreement.h"
#include "verify/variation.h"

enum { INPUT_SETS = 5 };

/* Zeroed is empty. The caller loads and binds the job of `given`, and reads the rules. */
typedef struct baseline {
    variant given;
    expectations rules;
    variant reseeded; /* the same on a second seed; unbuilt where no input is random */
    rerun varied;     /* for a capture, in place of that */
    rerun widened;    /* on wide values; empty where no float array is guessed, or it fails */
    rerun poisoned;   /* with poison in the outputs that it does not read; empty for none */
    bool is_empty;    /* its outputs prove nothing, so no fix can be shown to keep them */
    bool is_unsteady; /* floats differ from run to run, by rounding */
    bool is_left_out[MOST_BUFFERS];
    expected_run expected[INPUT_SETS]; /* the given inputs, and then those above */
} baseline;

/* Runs it on each of the inputs, and finds out which of its outputs can be compared. */
ww_status baseline_run(baseline *base, command_context *context);
void baseline_free(baseline *base);

/* Builds another source for the same arrays, under `changed` options. */
void baseline_build_variant(const loaded_job *given, byte_span source,
                            const command_request *changed, const device_info *device,
                            variant *built);

/* The agreement of a run on the given inputs. Anything worse than `least` is FIDELITY_NONE. */
fidelity baseline_judge(baseline *base, const trial *tried, fidelity least);

/* The same over all the other inputs, for a build that had `output` on the given ones. */
fidelity baseline_vet(baseline *base, const job_build *tried, fidelity output, fidelity least);

/* Whether two runs on the same inputs differ in an output that is compared, and if so how far. */
bool baseline_find_deviation(const baseline *base, const trial *expected, const trial *tried,
                             size_t buffer, deviation *apart);
