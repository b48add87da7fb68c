/* The table of rules, and those that read the launch shape, the compiler's report and the times. */
#include "advice/rules.h"

#include "advice/code_rules.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>

/* With no GPU at hand, a grid is tiny if it would not fill a modest one. */
enum { MODEST_MULTIPROCESSORS = 24 };

static const double idle_lane_share = 0.1;
static const double low_occupancy = 0.26;
static const double brief_kernel_ns = 20e3;
static const double brief_copies_ns = 1e6;

/* Of each block. A launch of one warp is meant to be so small. */
static size_t count_idle_lanes(const launch_shape *shape)
{
    size_t threads = shape_block_threads(shape);
    size_t lanes = round_up(threads, WARP_THREADS);
    bool is_small = shape_blocks(shape) < WARP_THREADS && shape_blocks(shape) * threads <= lanes;
    return is_small ? 0 : lanes - threads;
}

static void find_tiny_block(const launch_facts *facts, finding found, finding_list *findings)
{
    size_t threads = shape_block_threads(&facts->shape);
    size_t idle = count_idle_lanes(&facts->shape);
    if (threads < WARP_THREADS && idle > 0)
        findings_add(findings, found, "blocks of %zu thread%s leave %zu of 32 lanes idle", threads,
                     threads == 1 ? "" : "s", idle);
}

static void find_partial_warp(const launch_facts *facts, finding found, finding_list *findings)
{
    size_t threads = shape_block_threads(&facts->shape);
    size_t idle = count_idle_lanes(&facts->shape);
    if (threads >= WARP_THREADS && (double)idle > idle_lane_share * (double)(threads + idle))
        findings_add(findings, found, "blocks of %zu threads leave %zu of %zu lanes idle", threads,
                     idle, threads + idle);
}

static void find_tiny_grid(const launch_facts *facts, finding found, finding_list *findings)
{
    uint64_t blocks = shape_blocks(&facts->shape);
    int wanted = facts->multiprocessors ? facts->multiprocessors : MODEST_MULTIPROCESSORS;
    if (2 * blocks > (uint64_t)wanted)
        return;
    bool has_work = facts->count > 4 * blocks * shape_block_threads(&facts->shape);
    for (size_t i = 0; i < facts->code->instructions.count; i++)
        has_work |= facts->code->instructions.items[i].loop_last > 0;
    if (isnan(facts->kernel_ns) ? !has_work : facts->kernel_ns < brief_kernel_ns)
        return;
    char idle[64] = "most of a GPU's";
    if (facts->multiprocessors)
        FORMAT(idle, "%d of %d", wanted - (int)blocks, wanted);
    findings_add(findings, found, "a grid of %d block%s leaves %s multiprocessors idle",
                 (int)blocks, blocks == 1 ? "" : "s", idle);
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

static void find_spills(const launch_facts *facts, finding found, finding_list *findings)
{
    int spilled_bytes = compiler_report_figure(facts->compiler_report, "bytes spill stores");
    if (spilled_bytes > 0)
        findings_add(findings, found,
                     "%d registers are too few, so %d bytes a thread spill to memory",
                     compiler_report_figure(facts->compiler_report, "registers"), spilled_bytes);
}

static void find_low_occupancy(const launch_facts *facts, finding found, finding_list *findings)
{
    enum { FULL_THREADS = 2048 };
    if (!(facts->occupancy < low_occupancy) || facts->kernel_ns < brief_kernel_ns)
        return;
    char cause[64];
    if (facts->registers * FULL_THREADS * low_occupancy * 1.5 > REGISTER_FILE)
        FORMAT(cause, "%d registers a thread", facts->registers);
    else
        FORMAT(cause, "%s of shared memory a block", units_bytes(facts->shared_bytes).text);
    findings_add(findings, found, "%s limit occupancy to %s", cause,
                 units_share(facts->occupancy).text);
}

static void find_slow_copies(const launch_facts *facts, finding found, finding_list *findings)
{
    found.line = 0;
    if (facts->copies_ns > brief_copies_ns && facts->copies_ns > 2 * facts->kernel_ns)
        findings_add(findings, found,
                     "the copies take %s as long as the kernel: keep the arrays on the GPU "
                     "between kernels, or copy from pinned memory",
                     units_ratio(facts->copies_ns / facts->kernel_ns).text);
}

/* Machine code shows that there is such arithmetic, but not where. */
static void find_float64_arrays(const launch_facts *facts, finding found, finding_list *findings)
{
    const kernel_signature *signature = facts->signature;
    text arrays = {0};
    for (size_t i = 0; i < signature->slot_count; i++)
        if (signature->slots[i].is_pointer && signature->slots[i].type == WW_TYPE_FLOAT64)
            text_join(&arrays, ", ", signature->slots[i].name);
    if (signature->traits.computes_in_double && arrays.size > 0)
        findings_add(findings, found,
                     "it computes in float64, which %s seem%s to hold: if float32 would do, "
                     "that halves the bytes",
                     arrays.data, strchr(arrays.data, ',') ? "" : "s");
    text_free(&arrays);
}

static void find_doubles_in_machine_code(const launch_facts *facts, finding found,
                                         finding_list *findings)
{
    const kernel_signature *signature = facts->signature;
    if (signature->traits.computes_in_double &&
        arrays_are_single(signature->slots, signature->slot_count))
        findings_add(findings, found,
                     "it has float64 arithmetic, and its arrays seem to hold float32: look "
                     "for a literal such as 1.0");
}

/* In the order of their findings. Each is given one at the kernel's first line, to complete. */
static const struct {
    const char *name;
    void (*find)(const launch_facts *facts, finding found, finding_list *findings);
} rules[] = {
    {"tiny-block", find_tiny_block},        {"partial-warp", find_partial_warp},
    {"tiny-grid", find_tiny_grid},          {"memory-in-loop", find_memory_in_loops},
    {"double-in-float", find_doubles},      {"local-array", find_local_array},
    {"float64-array", find_float64_arrays}, {"double-in-float", find_doubles_in_machine_code},
    {"register-spill", find_spills},        {"low-occupancy", find_low_occupancy},
    {"copy-dominates", find_slow_copies},
};

void rules_apply(launch_facts facts, finding_list *findings)
{
    const kernel_signature *signature = facts.signature;
    ptx_kernel code = {0};
    if (facts.ptx && ptx_read(facts.ptx, signature->symbol, &code) != WW_OK)
        ptx_free(&code);
    facts.code = &code;
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        rules[i].find(&facts,
                      finding_at(rules[i].name, SEVERITY_ADVICE, signature->file, signature->line),
                      findings);
    ptx_free(&code);
}
