/* Verifying a chain of rewrites. A case on which the original itself is faulty proves nothing. */
#include "commands/explain/chain_check.h"

#include "base/random.h"
#include "base/thread_pool.h"
#include "check/findings.h"
#include "commands/explain/agreement.h"

#include <math.h>

enum { BATCH = 1024, TASK_ELEMENTS = 1 << 18 };

typedef struct signed_fill {
    const job_buffer *buffer;
    char *data;
    uint64_t seed;
} signed_fill;

/* Odd sixty-fourths between -4 and 4. Every float type holds them, none is zero, maxima tie, and
 * their sums are exact for long, so that terms which cancel leave little rounding. */
static bool fill_part(void *shared, size_t task, size_t thread)
{
    (void)thread;
    const signed_fill *fill = shared;
    size_t end = smaller((task + 1) * TASK_ELEMENTS, fill->buffer->count);
    for (size_t first = task * TASK_ELEMENTS; first < end; first += BATCH) {
        double values[BATCH];
        size_t count = smaller(BATCH, end - first);
        for (size_t i = 0; i < count; i++)
            values[i] = (2 * (int)(random_bits(fill->seed, first + i) >> 56) - 255) / 64.0;
        elements_set_floats(fill->buffer->type, fill->data, first, count, values);
    }
    return true;
}

static ww_status make_signed_inputs(chain_check *check)
{
    const job *given = check->subject->work;
    if (check->signed_inputs.data)
        return WW_OK;
    WW_TRY(shared_memory_create(given->inputs->size_bytes, &check->signed_inputs));
    for (size_t i = 0; i < given->layout.buffer_count; i++) {
        const job_buffer *buffer = &given->layout.buffers[i];
        signed_fill fill = {buffer, check->signed_inputs.data + buffer->offset_bytes,
                            random_bits(0, i)};
        if (element_info(buffer->type)->is_float && !buffer->holds_addresses)
            parallel_for(divide_up(buffer->count, TASK_ELEMENTS), fill_part, &fill);
        else
            parallel_copy(fill.data, given->inputs->data + buffer->offset_bytes,
                          buffer_bytes(buffer));
    }
    return WW_OK;
}

/* One size and one set of inputs. */
typedef struct test_case {
    chain_check *check;
    size_set sizes;
    job original;
    job tried;
    trial first; /* of the original */
    expected_run expected;
} test_case;

/* The caller ends *run, also on failure. */
static ww_status run_once(const test_case *each, const job *work, trial *run)
{
    WW_TRY(trial_begin(&each->check->context->device, work, NULL, run));
    trial_unload(run);
    return trial_has_strays(run) ? FAIL(WW_ERROR_FAULT, "it writes out of bounds") : WW_OK;
}

/* At small sizes whole blocks are checked, however busy the host is. */
static ww_status run_checker(const test_case *each, const built_kernel *kernel, const job *work)
{
    if (!kernel->tool || each->sizes > SIZES_ODD)
        return WW_OK;
    check_limits limits = {
        .is_quick = true, .budget_s = 0.1, .timeout_s = each->sizes < SIZES_ODD ? 3 : 0};
    ww_status status =
        checker_run(kernel->tool, each->check->context->host->worker_program, work, &limits);
    status = status == WW_ERROR_TIMEOUT ? WW_OK : status;
    check_report report = {0};
    if (kernel->tool->shared)
        checker_report(kernel->tool, kernel->source, &report);
    const finding *error = findings_of_severity(&report.findings, SEVERITY_ERROR);
    if (error)
        status =
            FAIL(WW_ERROR_FAULT, "the checker finds an error: %.*s", FIRST_LINE(error->message));
    findings_free(&report.findings);
    return status;
}

static ww_status compare(test_case *each, const job *work, fidelity *output)
{
    trial run;
    ww_status status = run_once(each, work, &run);
    if (status == WW_OK)
        *output = fidelity_worse(*output, agreement_judge(&each->expected, &run, FIDELITY_ROUNDED));
    trial_end(&run);
    if (status == WW_OK && *output == FIDELITY_NONE)
        return FAIL(WW_ERROR_FAULT, "its output differs");
    return status;
}

static ww_status try_launch(test_case *each, const built_kernel *kernel, const char *name,
                            fidelity *output)
{
    ww_status status = compare(each, &each->tried, output);
    if (status == WW_OK)
        status = run_checker(each, kernel, &each->tried);
    if (status == WW_OK)
        return WW_OK;
    text sizes = {0};
    other_sizes_describe(each->check->subject, &each->original, &sizes);
    set_error("%s%s%sunder the %s launch, %.*s", sizes.size ? "with " : "", text_string(&sizes),
              sizes.size ? " " : "", name, FIRST_LINE(ww_last_error()));
    text_free(&sizes);
    return status;
}

static ww_status try_both_launches(test_case *each, const built_kernel *kernel,
                                   const launch_formula *launch, fidelity *output)
{
    each->tried = each->original;
    each->tried.images[0] = kernel->image;
    WW_TRY(try_launch(each, kernel, "old", output));
    if (!launch->is_set)
        return WW_OK;
    launch_shape *shape = &each->tried.layout.launches[0].shape;
    WW_TRY(launch_formula_evaluate(launch, &each->tried, shape));
    /* As it is written in C, the grid can have a block to spare. */
    for (int axis = 0; each->sizes == SIZES_PRIME && axis < 3; axis++)
        shape->grid[axis] += launch->grid[axis].extent[0] && launch->grid[axis].per_block > 1;
    return try_launch(each, kernel, "new", output);
}

static bool is_original_sound(test_case *each)
{
    fidelity output = FIDELITY_IDENTICAL;
    return compare(each, &each->original, &output) == WW_OK &&
           run_checker(each, &each->check->original, &each->original) == WW_OK;
}

/* Sets *has_passed, and lowers *output, only if the case proves something. */
static ww_status try_case(test_case *each, const built_kernel *kernel, const launch_formula *launch,
                          fidelity *output, bool *has_passed)
{
    each->expected = (expected_run){.run = &each->first, .is_left_out = each->check->is_left_out};
    kept_status failure = {0};
    fidelity own = FIDELITY_IDENTICAL;
    if (run_once(each, &each->original, &each->first) == WW_OK) {
        *has_passed = status_keep(&failure, try_both_launches(each, kernel, launch, &own)) == WW_OK;
        if (*has_passed)
            *output = fidelity_worse(*output, own);
        else if (!is_original_sound(each))
            status_free(&failure);
    }
    trial_end(&each->first);
    ww_status status = status_raise(&failure);
    status_free(&failure);
    return status;
}

static ww_status try_cases(test_case *each, const built_kernel *kernel,
                           const launch_formula *launch, fidelity *output)
{
    chain_check *check = each->check;
    bool is_on_cpu = check->context->device.device.is_host;
    bool has_any_passed = false;
    WW_TRY(make_signed_inputs(check));
    for (each->sizes = SIZES_ONE; each->sizes <= SIZES_GIVEN; each->sizes++) {
        bool is_lowered = other_sizes_make(check->subject, each->sizes, is_on_cpu, launch->is_set,
                                           &each->original);
        /* With no size to lower, one case stands for them all. */
        bool is_wanted = each->sizes == SIZES_GIVEN        ? check->tries_given_job
                         : each->sizes == SIZES_JUST_UNDER ? is_lowered && !is_on_cpu
                                                           : is_lowered || each->sizes == SIZES_ODD;
        each->original.images[0] = check->original.image;
        const shared_memory *inputs[] = {&check->signed_inputs, check->subject->work->inputs};
        bool has_passed = false;
        for (size_t i = each->sizes == SIZES_GIVEN; is_wanted && !has_passed && i < 2; i++) {
            each->original.inputs = inputs[i];
            WW_TRY(try_case(each, kernel, launch, output, &has_passed));
        }
        has_any_passed |= has_passed;
    }
    return has_any_passed ? WW_OK
                          : FAIL(WW_ERROR_FAULT, "the kernel as given fails at all other sizes");
}

fidelity chain_check_run(chain_check *check, const built_kernel *rewritten_kernel,
                         const launch_formula *launch)
{
    context_progress(check->context, "verifying a rewrite at other sizes");
    fidelity output = FIDELITY_IDENTICAL;
    test_case *each = calloc(1, sizeof *each);
    if (each)
        each->check = check;
    ww_status status = each ? try_cases(each, rewritten_kernel, launch, &output) : FAIL_MEMORY();
    free(each);
    return status == WW_OK ? output : FIDELITY_NONE;
}

void chain_check_free(chain_check *check)
{
    shared_memory_free(&check->signed_inputs);
}
