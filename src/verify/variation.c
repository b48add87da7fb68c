/* A captured launch, run again on varied data. */
#include "verify/variation.h"

#include "base/random.h"

#include <math.h>

enum { BATCH = 1024, SHORTEST_RUN = 2 };

/* Small, so that values stay in their range, and far above any rounding. */
static const double largest_change = 1.0 / 16;

/* Float atomics in another order stay within this. */
static const double reordering_rtol = 1e-3;

/* What becomes of the zeros at an integer array's ends, boldest first. Without source, an array of
 * zeros passes for integers. If it does hold indices, the first may fault, and even the second. */
typedef enum zero_treatment { ZEROS_TO_FLOATS, ZEROS_TO_SMALL_INTEGERS, ZEROS_KEPT } zero_treatment;

static double vary_value(double value, uint64_t seed, size_t position)
{
    double fraction = random_fraction(seed, position);
    return value == 0 ? fraction : value * (1 - largest_change * fraction);
}

static void vary_floats(ww_type type, void *data, size_t count, uint64_t seed)
{
    for (size_t first = 0; first < count; first += BATCH) {
        double values[BATCH];
        size_t batch = smaller(BATCH, count - first);
        elements_get_floats(type, data, first, batch, values);
        for (size_t i = 0; i < batch; i++)
            values[i] = vary_value(values[i], seed, first + i);
        elements_set_floats(type, data, first, batch, values);
    }
}

/* A lone zero may belong to a permutation, which a change would turn into a race. */
static void vary_zeros(ww_type type, char *data, size_t count, zero_treatment how, uint64_t seed)
{
    if (count < SHORTEST_RUN || how == ZEROS_KEPT)
        return;
    if (how == ZEROS_TO_FLOATS && type == WW_TYPE_INT32) {
        vary_floats(WW_TYPE_FLOAT32, data, count, seed);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t small = (type != WW_TYPE_BOOL) + (random_bits(seed, i) & 1);
        elements_set_bits(type, data, i, 1, &small);
    }
}

/* Zeros come first in an array that is not yet filled, and last in an allocation's padding. */
static void vary_integers(ww_type type, char *data, size_t count, zero_treatment how, uint64_t seed)
{
    size_t item_bytes = element_info(type)->size_bytes;
    size_t start_bytes = 0;
    size_t end_bytes = count * item_bytes;
    while (start_bytes < end_bytes && data[start_bytes] == 0)
        start_bytes++;
    while (end_bytes > start_bytes && data[end_bytes - 1] == 0)
        end_bytes--;
    size_t padding = divide_up(end_bytes, item_bytes);
    vary_zeros(type, data, start_bytes / item_bytes, how, seed);
    vary_zeros(type, data + padding * item_bytes, count - padding, how, seed);
}

static ww_status run_varied(const job_build *original, zero_treatment how, rerun *varied)
{
    const job_layout *layout = &original->work.layout;
    WW_TRY(shared_memory_copy(original->work.inputs, 0, &varied->inputs));
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        char *data = varied->inputs.data + buffer->offset_bytes;
        if (buffer->field_count > 0 || buffer->holds_addresses || !layout_is_captured(layout, i))
            continue;
        if (element_info(buffer->type)->is_float)
            vary_floats(buffer->type, data, buffer->count, i);
        else
            vary_integers(buffer->type, data, buffer->count, how, i);
    }
    WW_TRY(rerun_prepare(original, varied));
    varied->build->work.inputs = &varied->inputs;
    return rerun_launch(varied, original->run.runner);
}

ww_status variation_run(const variant *original, finding_list *findings, rerun *varied)
{
    zero_treatment boldest =
        original->kernel.is_compiled ? ZEROS_TO_FLOATS : ZEROS_TO_SMALL_INTEGERS;
    for (int how = boldest; how <= ZEROS_KEPT; how++) {
        ww_status status = run_varied(original->built, (zero_treatment)how, varied);
        if (status != WW_ERROR_FAULT && status != WW_ERROR_TIMEOUT)
            return status;
        rerun_free(varied);
    }
    findings_note(findings,
                  "the kernel fails on varied data, so changes were checked on the captured "
                  "data alone");
    return WW_OK;
}

static ww_status compare_output(const trial *baseline, const trial *tried, size_t buffer,
                                tolerance allowed)
{
    const job_buffer *described = &baseline->work->layout.buffers[buffer];
    if (trial_outputs_equal(baseline, tried, buffer))
        return WW_OK;
    array_view before = buffer_view(described, baseline->work->inputs);
    double usual_rtol = element_info(described->type)->default_rtol;
    if (isnan(allowed.rtol) && job_uses_atomics(tried->work))
        allowed.rtol = fmax(reordering_rtol, usual_rtol);
    comparison compared;
    ww_status status =
        compare_arrays(trial_output(tried, buffer), trial_output(baseline, buffer),
                       (comparison_scope){.before = before.data}, allowed, &compared);
    if (status == WW_OK && compared.differing_count > 0)
        status = FAIL(WW_ERROR_ARGUMENT, "%s[%zu] differs from the captured launch's",
                      described->name, compared.first_index);
    comparison_free(&compared);
    return status;
}

bool variation_holds_for(const rerun *varied, const job_build *tried, const expectations *rules)
{
    const trial *baseline = &varied->build->run;
    job work;
    trial run;
    ww_status status = job_build_run_like(tried, varied->build, &work, &run);
    for (size_t i = 0; status == WW_OK && i < work.layout.buffer_count; i++)
        if (!rules->outputs[i].is_ignored && rules->outputs[i].how == FOLD_NONE)
            status = compare_output(baseline, &run, i, rules->allowed);
    trial_end(&run);
    if (status != WW_OK)
        set_error("right on the captured data only: on varied data, %s", ww_last_error());
    return status == WW_OK;
}
