/* Accounting for differences. A probe runs one side again with one thing changed, and notes how
 * far the differing elements move. A probe that fails is no evidence, and no error. */
#include "base/random.h"
#include "workflow/verify.h"

#include <math.h>

/* Zeroed is the same run again, which comes first. */
typedef struct probe {
    bool is_unfused;
    int nudge_units; /* in the last place, of every float input */
    int direction;   /* 1 for up, -1 for down, 0 for each at random */
} probe;

/* The first operation may round a nudge of one unit away, so larger ones follow. What they move
 * counts for that much less. */
static const probe probes[PROBE_COUNT] = {
    {false, 0, 0},  {true, 0, 0},  {false, 1, 0},  {false, 1, 1},
    {false, 1, -1}, {false, 5, 1}, {false, 5, -1},
};

/* An oracle slower than this is not run again and again. */
static const double slow_oracle_ns = 3e9;

/* Reordered float atomics move a result by less than this share of its size. */
static const double reordering_share = 0.01;

static void nudge(ww_type type, void *data, size_t count, probe how, uint64_t seed)
{
    for (size_t i = 0; element_info(type)->is_float && i < count; i++) {
        bool is_up = how.direction == 0 ? random_bits(seed, i) & 1 : how.direction > 0;
        /* A whole number is exact, and often an index or a bound, where a nudge crosses a step. */
        bool is_exact = element_fits(WW_TYPE_INT32, element_get(type, data, i));
        for (int unit = 0; !is_exact && unit < how.nudge_units; unit++)
            element_nudge(type, data, i, is_up ? 1 : -1);
    }
}

static ww_status nudge_inputs(job *work, probe how, shared_memory *inputs)
{
    job_layout *layout = &work->layout;
    WW_TRY(shared_memory_copy(work->inputs, 0, inputs));
    work->inputs = inputs;
    for (size_t i = 0; i < layout->buffer_count; i++) {
        const job_buffer *buffer = &layout->buffers[i];
        nudge(buffer->type, inputs->data + buffer->offset_bytes, buffer->count, how, i);
    }
    for (size_t launch = 0; launch < layout->launch_count; launch++) {
        const kernel_signature *signature = &work->images[launch]->signature;
        unsigned char *parameters = layout->launches[launch].parameters.bytes;
        for (size_t i = 0; i < signature->slot_count; i++) {
            const parameter *scalar = &signature->slots[i];
            if (!scalar->is_pointer)
                nudge(scalar->type, parameters + scalar->offset_bytes, scalar->lanes, how,
                      MOST_BUFFERS + i);
        }
    }
    return WW_OK;
}

static void note_movements(verification *check, bool is_tested, const side *moved, probe how)
{
    const side *base = is_tested ? check->tested : check->oracle;
    bool reorders = job_uses_atomics(&base->work);
    for (size_t i = 0; i < check->checked->work.layout.buffer_count; i++) {
        output_outcome *outcome = &check->outcomes[i];
        if (outcome->compared.suspects.count == 0 ||
            (!is_tested && check->rules.outputs[i].expected_data))
            continue;
        any_element folded[2];
        double largest = comparison_add_movement(
            &outcome->compared, verification_view(check, &base->run, is_tested, i, &folded[0]),
            verification_view(check, &moved->run, is_tested, i, &folded[1]),
            1 / fmax(how.nudge_units, 1));
        double allowed = reorders ? reordering_share * outcome->compared.root_mean_square : 0;
        outcome->is_unsteady |= !how.is_unfused && how.nudge_units == 0 && largest > allowed;
    }
}

static ww_status run_moved(const side *base, probe how, probe_run *run)
{
    WW_TRY(side_create(&base->request, &base->work, &run->moved));
    run->moved->block_limit = base->block_limit;
    run->moved->request.is_unfused = how.is_unfused;
    if (how.is_unfused)
        WW_TRY(side_compile(run->moved, &base->run.runner->device));
    if (how.nudge_units > 0)
        WW_TRY(nudge_inputs(&run->moved->work, how, &run->inputs));
    WW_TRY(side_run(run->moved, base->run.runner));
    trial_unload(&run->moved->run);
    return WW_OK;
}

void probe_run_free(probe_run *freed)
{
    side_free(freed->moved);
    shared_memory_free(&freed->inputs);
    *freed = (probe_run){0};
}

static void run_probe(verification *check, bool is_tested, size_t index)
{
    probe_run passing = {0};
    probe_run *run =
        !is_tested && check->probes_oracle_only ? &check->oracle_probes[index] : &passing;
    if (!run->was_tried &&
        run_moved(is_tested ? check->tested : check->oracle, probes[index], run) != WW_OK)
        probe_run_free(run);
    run->was_tried = true;
    if (run->moved)
        note_movements(check, is_tested, run->moved, probes[index]);
    probe_run_free(&passing);
}

static bool differs(const output_outcome *outcome)
{
    return outcome->compared.differing_count > 0;
}

/* Whether more evidence could still change an output's verdict. */
static bool is_open(const verification *check)
{
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        const output_outcome *outcome = &check->outcomes[i];
        if (differs(outcome) && outcome->compared.may_be_rounding && !outcome->is_unsteady &&
            !comparison_is_rounding(&outcome->compared))
            return true;
    }
    return false;
}

void evidence_probe_rounding(verification *check)
{
    if (!is_open(check))
        return;
    workbench_progress(check->bench, "looking into a difference");
    bool probes_oracle =
        check->kind != ORACLE_NONE && check->oracle->run.facts.first_launch_ns < slow_oracle_ns;
    bool probes_tested = !(probes_oracle && check->probes_oracle_only);
    /* A race would pass for movement in every other probe, so both sides are tried for one. */
    if (probes_tested)
        run_probe(check, true, 0);
    if (probes_oracle)
        run_probe(check, false, 0);
    for (size_t i = 1; probes_tested && i < PROBE_COUNT && is_open(check); i++)
        run_probe(check, true, i);
    for (size_t i = 1; probes_oracle && i < PROBE_COUNT && is_open(check); i++)
        run_probe(check, false, i);
}

static ww_status run_with_clock(verification *check, bool is_fast, side **ran)
{
    worker *cpu;
    WW_TRY(workbench_cpu_worker(check->bench, &cpu));
    WW_TRY(side_create(&check->checked->request, &check->checked->work, ran));
    (*ran)->request.architecture = check->bench->device.device.architecture;
    (*ran)->request.has_fast_clock = is_fast;
    (*ran)->block_limit = check->kind == ORACLE_CPU ? check->oracle->block_limit : 0;
    WW_TRY(side_compile(*ran, &cpu->device));
    return side_run(*ran, cpu);
}

static bool *find_clock_mask(const trial *usual, const trial *fast, size_t buffer)
{
    array_view output = trial_output(usual, buffer);
    array_view other = trial_output(fast, buffer);
    bool *mask = calloc(output.count + 1, sizeof *mask);
    bool is_marked = false;
    for (size_t i = 0; mask && i < output.count; i++) {
        number value = element_get(output.type, output.data, i);
        number change = fabsl(value - element_get(other.type, other.data, i));
        mask[i] =
            change > (element_info(output.type)->is_float ? reordering_share * fabsl(value) : 0);
        is_marked |= mask[i];
    }
    if (is_marked)
        return mask;
    free(mask);
    return NULL;
}

void evidence_probe_clock(verification *check)
{
    side *usual = NULL;
    side *fast = NULL;
    check->has_probed_clock = true;
    workbench_progress(check->bench, "looking into a difference");
    bool has_run = run_with_clock(check, false, &usual) == WW_OK &&
                   run_with_clock(check, true, &fast) == WW_OK;
    for (size_t i = 0; has_run && i < usual->work.layout.buffer_count; i++)
        if (check->outcomes[i].is_compared && !check->rules.outputs[i].expected_data)
            check->clock_masks[i] = find_clock_mask(&usual->run, &fast->run, i);
    side_free(usual);
    side_free(fast);
}
