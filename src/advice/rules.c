/* The rules that read the launch shape, the compiler's report and the times. */
#include "advice/rules.h"

#include "base/units.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* With no GPU at hand, a grid is tiny if it would not fill a modest one. */
enum { MODEST_MULTIPROCESSORS = 24 };

static const double idle_lane_share = 0.1;
static const double low_occupancy = 0.26;
static const double brief_kernel_ns = 20e3;
static const double brief_copies_ns = 1e6;

static finding at_kernel(const launch_facts *facts, const char *rule)
{
    return finding_at(rule, SEVERITY_ADVICE, facts->signature->file, facts->signature->line);
}

static void check_block(const launch_facts *facts, json_t *result)
{
    size_t threads = shape_block_threads(&facts->shape);
    size_t lanes = round_up(threads, WARP_THREADS);
    if (shape_blocks(&facts->shape) < WARP_THREADS &&
        shape_blocks(&facts->shape) * threads <= lanes)
        return;
    if (threads < WARP_THREADS)
        result_add_finding(result, at_kernel(facts, "tiny-block"),
                           "blocks of %zu thread%s leave %zu of 32 lanes idle", threads,
                           threads == 1 ? "" : "s", lanes - threads);
    else if ((double)(lanes - threads) > idle_lane_share * (double)lanes)
        result_add_finding(result, at_kernel(facts, "partial-warp"),
                           "blocks of %zu threads leave %zu of %zu lanes idle", threads,
                           lanes - threads, lanes);
}

static void check_grid(const launch_facts *facts, bool has_loop, json_t *result)
{
    uint64_t blocks = shape_blocks(&facts->shape);
    int wanted = facts->multiprocessors ? facts->multiprocessors : MODEST_MULTIPROCESSORS;
    if (2 * blocks > (uint64_t)wanted)
        return;
    bool has_work = has_loop || facts->count > 4 * blocks * shape_block_threads(&facts->shape);
    if (isnan(facts->kernel_ns) ? !has_work : facts->kernel_ns < brief_kernel_ns)
        return;
    char idle[64] = "most of a GPU's";
    if (facts->multiprocessors)
        FORMAT(idle, "%d of %d", wanted - (int)blocks, wanted);
    result_add_finding(result, at_kernel(facts, "tiny-grid"),
                       "a grid of %d block%s leaves %s multiprocessors idle", (int)blocks,
                       blocks == 1 ? "" : "s", idle);
}

int compiler_report_figure(const char *report, const char *label)
{
    const char *found = report ? strstr(report, label) : NULL;
    if (!found)
        return -1;
    while (found > report && (found[-1] == ' ' || isdigit((unsigned char)found[-1])))
        found--;
    return (int)strtol(found, NULL, 10);
}

static void check_spills(const launch_facts *facts, json_t *result)
{
    int spilled_bytes = compiler_report_figure(facts->compiler_report, "bytes spill stores");
    if (spilled_bytes > 0)
        result_add_finding(result, at_kernel(facts, "register-spill"),
                           "%d registers are too few, so %d bytes a thread spill to memory",
                           compiler_report_figure(facts->compiler_report, "registers"),
                           spilled_bytes);
}

static void check_occupancy(const launch_facts *facts, json_t *result)
{
    enum { REGISTER_FILE = 65536, FULL_THREADS = 2048 };
    if (!(facts->occupancy < low_occupancy) || facts->kernel_ns < brief_kernel_ns)
        return;
    char cause[64];
    if (facts->registers * FULL_THREADS * low_occupancy * 1.5 > REGISTER_FILE)
        FORMAT(cause, "%d registers a thread", facts->registers);
    else
        FORMAT(cause, "%s of shared memory a block", units_bytes(facts->shared_bytes).text);
    result_add_finding(result, at_kernel(facts, "low-occupancy"), "%s limit occupancy to %s", cause,
                       units_share(facts->occupancy).text);
}

static void check_copies(const launch_facts *facts, json_t *result)
{
    if (facts->copies_ns > brief_copies_ns && facts->copies_ns > 2 * facts->kernel_ns)
        result_add_finding(result,
                           finding_at("copy-dominates", SEVERITY_ADVICE, facts->signature->file, 0),
                           "the copies take %s as long as the kernel: keep the arrays on the GPU "
                           "between kernels, or copy from pinned memory",
                           units_ratio(facts->copies_ns / facts->kernel_ns).text);
}

/* Machine code shows that there is such arithmetic, but not where. */
static void check_float64(const launch_facts *facts, json_t *result)
{
    const kernel_signature *signature = facts->signature;
    if (!signature->traits.computes_in_double)
        return;
    text arrays = {0};
    bool has_floats = false;
    for (size_t i = 0; i < signature->slot_count; i++) {
        const parameter *slot = &signature->slots[i];
        has_floats |= slot->is_pointer && slot->type == WW_TYPE_FLOAT32;
        if (slot->is_pointer && slot->type == WW_TYPE_FLOAT64)
            text_join(&arrays, ", ", slot->name);
    }
    if (arrays.size > 0)
        result_add_finding(result, at_kernel(facts, "float64-array"),
                           "it computes in float64, which %s seem%s to hold: if float32 would do, "
                           "that halves the bytes",
                           arrays.data, strchr(arrays.data, ',') ? "" : "s");
    else if (has_floats)
        result_add_finding(result, at_kernel(facts, "double-in-float"),
                           "it has float64 arithmetic, and its arrays seem to hold float32: look "
                           "for a literal such as 1.0");
    text_free(&arrays);
}

void rules_apply(const launch_facts *facts, json_t *result)
{
    ptx_kernel kernel = {0};
    bool has_code = facts->ptx && ptx_read(facts->ptx, facts->signature->symbol, &kernel) == WW_OK;
    bool has_loop = false;
    for (size_t i = 0; has_code && i < kernel.instructions.count; i++)
        has_loop |= kernel.instructions.items[i].loop_last > 0;

    check_block(facts, result);
    check_grid(facts, has_loop, result);
    if (has_code)
        code_rules_apply(facts, &kernel, result);
    check_float64(facts, result);
    check_spills(facts, result);
    check_occupancy(facts, result);
    check_copies(facts, result);
    ptx_free(&kernel);
}
