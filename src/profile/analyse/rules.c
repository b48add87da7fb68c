/* The findings of a profile. Each has evidence, a remedy, and the time at stake: the most that the
 * remedy could save, or for `waiting-call` the time that is charged to the wrong thing. */
#include "base/units.h"
#include "profile/analyse/summary.h"
#include "profile/store/cuda_names.h"

#include <math.h>

/* Below these, a cost is not worth a change to the program. */
#define NOTABLE_SHARE 0.1
enum { NOTABLE_NS = 500000, MANY_LAUNCHES = 500, MANY_ALLOCATIONS = 20, SLOW_START_NS = 50000000 };
enum { NAMED_IN_SEQUENCE = 12 };

typedef struct inquiry {
    store *profile;
    const timeline *times;
    json_t *result;
    double busy_ns; /* the GPU's own, so that one slow allocation hides nothing */
    const char *rule;
    const char *remedy;
} inquiry;

#define FIGURE(key) result_figure_at(evidence, key)

static bool is_notable(const inquiry *case_file, double stake_ns)
{
    return stake_ns >= NOTABLE_NS && stake_ns >= NOTABLE_SHARE * case_file->busy_ns;
}

/* Takes the references. A stake that is NaN is a failure, which goes first. */
static void report(const inquiry *case_file, double stake_ns, json_t *evidence, json_t *message)
{
    json_t *findings = result_at(case_file->result, "findings");
    size_t last = json_array_size(findings);
    result_add_finding(
        case_file->result,
        finding_at(case_file->rule, isnan(stake_ns) ? SEVERITY_ERROR : SEVERITY_ADVICE, NULL, 0),
        "%s", json_string_value(message));
    json_decref(message);
    json_t *found = json_array_get(findings, last);
    stake_ns /= (double)case_file->times->run_count;
    result_set(found, "stake_ns", result_figure(stake_ns));
    result_set(found, "remedy", json_string(case_file->remedy));
    result_set(found, "evidence", evidence);

    size_t place = 0;
    while (place < last && !(result_figure_at(json_array_get(findings, place), "stake_ns") <
                             (isnan(stake_ns) ? INFINITY : stake_ns)))
        place++;
    json_array_insert(findings, place, found);
    json_array_remove(findings, last + 1);
}

static void report_row(const inquiry *case_file, double stake_ns, json_t *evidence, json_t *message)
{
    report(case_file, stake_ns, json_incref(evidence), message);
}

static ww_status set_symbol(sqlite3_stmt *row, void *evidence)
{
    result_set(evidence, "symbol", result_string(row_text(row, 0)));
    kernel_row_add_names(evidence);
    return WW_OK;
}

static ww_status add_kernel(const inquiry *case_file, json_int_t name, json_t *evidence)
{
    return store_visit(case_file->profile, "name_of", json_pack("{s:I}", "name", name), set_symbol,
                       evidence);
}

static ww_status judge_failure(const inquiry *case_file, json_t *evidence)
{
    const char *call = result_string_at(evidence, "call");
    cuda_name error = cuda_error_name(call, (int)FIGURE("result"));
    result_set(evidence, "error", json_string(error.text));
    if (result_at(evidence, "symbol"))
        kernel_row_add_names(evidence);
    const char *kernel = result_string_at(evidence, "short_name");
    json_t *fact =
        result_printf("%s%s%s failed with %s (%.0f time%s)", call, *kernel ? " of " : "", kernel,
                      error.text, FIGURE("calls"), FIGURE("calls") == 1 ? "" : "s");
    bool is_ignored = FIGURE("is_ignored") > 0;
    json_object_del(evidence, "is_ignored");
    if (is_ignored)
        report_row(case_file, NAN, evidence,
                   result_printf("%s; the program went on, and never asked CUDA for the error",
                                 json_string_value(fact)));
    else
        result_note(case_file->result, "%s", json_string_value(fact));
    json_decref(fact);
    return WW_OK;
}

static ww_status judge_tiny_block(const inquiry *case_file, json_t *evidence)
{
    kernel_row_add_names(evidence);
    report_row(case_file, FIGURE("total_ns"), evidence,
               result_printf("%s runs in blocks of %.0f thread%s (%.0f of them), so %.0f of each "
                             "warp's 32 lanes do nothing; it takes %s",
                             result_string_at(evidence, "short_name"), FIGURE("threads"),
                             FIGURE("threads") == 1 ? "" : "s", FIGURE("blocks"),
                             32 - FIGURE("threads"), units_time(FIGURE("total_ns")).text));
    return WW_OK;
}

static ww_status describe_sequence(const inquiry *case_file, json_t *names, text *description)
{
    const sequence_finder *sequence = &case_file->times->small_launches.sequence;
    if (sequence->length == 0 || sequence->covered < 3 * sequence->length)
        return WW_OK;
    text_printf(description,
                ". This sequence of %zu kernel%s repeats %zu times: ", sequence->length,
                sequence->length == 1 ? "" : "s", sequence->covered / sequence->length);
    ww_status status = WW_OK;
    json_t *kernel = json_object();
    for (size_t i = 0; status == WW_OK && i < sequence->length; i++) {
        status = add_kernel(case_file, sequence->names[i], kernel);
        json_array_append(names, result_at(kernel, "name"));
        if (i <= NAMED_IN_SEQUENCE)
            text_printf(description, "%s%s", i ? ", " : "",
                        i < NAMED_IN_SEQUENCE ? result_string_at(kernel, "short_name") : "...");
    }
    json_decref(kernel);
    return status;
}

static ww_status judge_launches(const inquiry *case_file, json_t *evidence)
{
    size_t count = case_file->times->small_launches.count;
    double kernel_ns = case_file->times->small_launches.kernel_ns;
    double gap_ns = case_file->times->small_launches.gap_ns;
    if (count < MANY_LAUNCHES * case_file->times->run_count || gap_ns < kernel_ns / 4 ||
        !is_notable(case_file, gap_ns))
        return WW_OK;
    result_set(evidence, "calls", json_integer((json_int_t)count));
    result_set(evidence, "kernel_ns", result_figure(kernel_ns));
    result_set(evidence, "gap_ns", result_figure(gap_ns));
    result_set(evidence, "sequence", json_array());
    text sequence = {0};
    ww_status status = describe_sequence(case_file, result_at(evidence, "sequence"), &sequence);
    report_row(case_file, gap_ns + kernel_ns, evidence,
               result_printf("%zu small kernels run for %s each, and the GPU waits %s for each "
                             "launch%s",
                             count, units_time(kernel_ns / (double)count).text,
                             units_time(gap_ns / (double)count).text, text_string(&sequence)));
    text_free(&sequence);
    return status;
}

static ww_status judge_repeats(const inquiry *case_file, json_t *evidence)
{
    if (!is_notable(case_file, FIGURE("total_ns")))
        return WW_OK;
    char arrays[64] = "host array is";
    if (FIGURE("arrays") > 1)
        FORMAT(arrays, "%.0f host arrays are each", FIGURE("arrays"));
    report_row(
        case_file, FIGURE("total_ns"), evidence,
        result_printf("the same %s uploaded %.0f times with the same bytes (some compared in "
                      "full, the rest by a sample): %s a call",
                      arrays, FIGURE("uploads"), units_bytes(FIGURE("bytes_per_call")).text));
    return WW_OK;
}

static ww_status set_usual_size(sqlite3_stmt *row, void *evidence)
{
    result_set(evidence, "usual_bytes", json_integer(sqlite3_column_int64(row, 0)));
    return WW_OK;
}

static ww_status judge_allocation(const inquiry *case_file, json_t *evidence)
{
    size_t cycles = case_file->times->allocation.cycles;
    size_t calls = case_file->times->allocation.calls;
    double total_ns = case_file->times->phases_ns[PHASE_ALLOCATION];
    if (cycles < MANY_ALLOCATIONS * case_file->times->run_count || !is_notable(case_file, total_ns))
        return WW_OK;
    result_set(evidence, "cycles", json_integer((json_int_t)cycles));
    result_set(evidence, "calls", json_integer((json_int_t)calls));
    WW_TRY(store_visit(case_file->profile, "usual_allocation", NULL, set_usual_size, evidence));
    char size[64] = "";
    if (result_at(evidence, "usual_bytes"))
        FORMAT(size, ", most often %s", units_bytes(FIGURE("usual_bytes")).text);
    report_row(case_file, total_ns, evidence,
               result_printf("memory is freed and allocated again %zu times%s; the %zu calls keep "
                             "the GPU waiting for %s, against %s of kernels",
                             cycles, size, calls, units_time(total_ns).text,
                             units_time(case_file->times->phases_ns[PHASE_KERNELS]).text));
    return WW_OK;
}

/* A copy that overlaps a kernel costs nothing. */
static double exposed_copy_ns(const inquiry *case_file, const json_t *evidence)
{
    return fmin(FIGURE("total_ns"), case_file->times->phases_ns[PHASE_COPIES]);
}

static ww_status judge_copies(const inquiry *case_file, json_t *evidence)
{
    double copy_ns = exposed_copy_ns(case_file, evidence);
    double kernel_ns = case_file->times->phases_ns[PHASE_KERNELS];
    if (kernel_ns > 0 && copy_ns > kernel_ns && is_notable(case_file, copy_ns))
        report_row(case_file, copy_ns, evidence,
                   result_printf("copying %s between host and GPU takes %s, %s as long as the "
                                 "kernels (%s)",
                                 units_bytes(FIGURE("bytes")).text, units_time(copy_ns).text,
                                 units_ratio(copy_ns / kernel_ns).text,
                                 units_time(kernel_ns).text));
    return WW_OK;
}

static ww_status judge_pageable(const inquiry *case_file, json_t *evidence)
{
    double copy_ns = exposed_copy_ns(case_file, evidence);
    if (is_notable(case_file, copy_ns))
        report_row(case_file, copy_ns, evidence,
                   result_printf("%s go to or from pageable memory, at %s, in %.0f large cop%s",
                                 units_bytes(FIGURE("bytes")).text,
                                 units_rate(FIGURE("bytes_per_s"), "B/s").text, FIGURE("calls"),
                                 FIGURE("calls") == 1 ? "y" : "ies"));
    return WW_OK;
}

static ww_status judge_first_launches(const inquiry *case_file, json_t *evidence)
{
    const timeline *times = case_file->times;
    double total_ns = times->first_launches.total_ns;
    if (total_ns < SLOW_START_NS * (double)times->run_count || !is_notable(case_file, total_ns))
        return WW_OK;
    WW_TRY(add_kernel(case_file, times->first_launches.longest_name, evidence));
    double compile_ns = times->first_launches.longest_compile_ns;
    double loading_ns = times->first_launches.longest_ns - compile_ns;
    result_set(evidence, "compile_ns", result_figure(compile_ns));
    result_set(evidence, "loading_ns", result_figure(loading_ns));
    text message = {0};
    text_printf(&message, "the first launch of %s waits for ",
                result_string_at(evidence, "short_name"));
    if (compile_ns > 0)
        text_printf(
            &message,
            "%s of host work (compilation, unless the program did something else just then) and ",
            units_time(compile_ns).text);
    text_printf(&message, "%s of module loading, then runs for %s", units_time(loading_ns).text,
                units_time(times->first_launches.longest_kernel_ns).text);
    if (times->first_launches.count > 1)
        text_printf(&message, "; %zu first launches wait %s in all", times->first_launches.count,
                    units_time(total_ns).text);
    report_row(case_file, total_ns, evidence, result_string(text_string(&message)));
    text_free(&message);
    return WW_OK;
}

static ww_status set_call(sqlite3_stmt *row, void *evidence)
{
    result_set(evidence, "call", result_string(row_text(row, 0)));
    return WW_OK;
}

static ww_status judge_waiting(const inquiry *case_file, json_t *evidence)
{
    const timeline *times = case_file->times;
    double wait_ns = times->waiting_copies.wait_ns;
    if (!is_notable(case_file, wait_ns))
        return WW_OK;
    json_t *longest =
        json_pack("{s:I, s:I}", "process", (json_int_t)times->waiting_copies.longest_process,
                  "correlation", (json_int_t)times->waiting_copies.longest_correlation);
    WW_TRY(store_visit(case_file->profile, "call_named", longest, set_call, evidence));
    result_set(evidence, "calls", json_integer((json_int_t)times->waiting_copies.count));
    result_set(evidence, "call_ns", result_figure(times->waiting_copies.call_ns));
    result_set(evidence, "copy_ns", result_figure(times->waiting_copies.copy_ns));
    report_row(case_file, wait_ns, evidence,
               result_printf("%s looks slow (%s in %zu call%s), but copies for only %s: for %s it "
                             "waits for earlier kernels",
                             result_string_at(evidence, "call"), units_time(FIGURE("call_ns")).text,
                             times->waiting_copies.count,
                             times->waiting_copies.count == 1 ? "" : "s",
                             units_time(FIGURE("copy_ns")).text, units_time(wait_ns).text));
    return WW_OK;
}

static ww_status judge_imbalance(const inquiry *case_file, json_t *evidence)
{
    double excess_ns = FIGURE("max_kernel_ns") - FIGURE("mean_kernel_ns");
    if (excess_ns >= NOTABLE_NS && FIGURE("ratio") >= 1 + NOTABLE_SHARE)
        report_row(case_file, excess_ns * (double)case_file->times->run_count, evidence,
                   result_printf("rank %.0f runs kernels for %s, %s the mean of the %.0f ranks",
                                 FIGURE("slowest_rank"), units_time(FIGURE("max_kernel_ns")).text,
                                 units_ratio(FIGURE("ratio")).text, FIGURE("ranks")));
    return WW_OK;
}

/* A rule judges each row of its query; with none, it starts from empty evidence. */
static const struct {
    const char *name;
    const char *query;
    ww_status (*judge)(const inquiry *case_file, json_t *evidence);
    const char *remedy;
} rules[] = {
    {"failed-call", "failures", judge_failure,
     "check each call's result, and cudaGetLastError() after each launch: this work was not done"},
    {"tiny-block", "tiny_blocks", judge_tiny_block,
     "launch 128 or 256 threads a block, and index by blockIdx.x * blockDim.x + threadIdx.x; "
     "--explain measures the gain"},
    {"launch-bound", NULL, judge_launches,
     "fuse the steps, and the loop too, into one kernel (cupy.ElementwiseKernel, cupy.fuse, "
     "torch.compile, jax.jit), or replay them as a CUDA graph"},
    {"repeated-upload", "repeated_uploads", judge_repeats,
     "upload it once, before the loop, and pass the device array to each call"},
    {"allocation-in-loop", NULL, judge_allocation,
     "allocate once and reuse the memory, or take it from a pool (cudaMallocAsync, or a caching "
     "allocator for Thrust)"},
    {"copy-dominates", "host_copies", judge_copies,
     "keep the data on the GPU across more work, make it there, or copy back less; a faster kernel "
     "would gain little"},
    {"pageable-copy", "pageable_copies", judge_pageable,
     "if the buffers are used more than once, pin them (cudaMallocHost, cupyx.empty_pinned, "
     "pin_memory): such copies are faster, and can overlap kernels"},
    {"first-call-cost", NULL, judge_first_launches,
     "leave the first call out of timings, keep the compile cache between runs, and build for this "
     "GPU's architecture so that no PTX is compiled at load"},
    {"waiting-call", NULL, judge_waiting,
     "look at the kernels, not the copy; synchronise before timing a copy, or copy asynchronously "
     "into pinned memory"},
    {"rank-imbalance", "imbalance", judge_imbalance,
     "divide the work more evenly: the other ranks wait for this one"},
};

static ww_status judge_rows(inquiry *case_file, size_t rule, json_t *rows)
{
    case_file->rule = rules[rule].name;
    case_file->remedy = rules[rule].remedy;
    if (rules[rule].query)
        WW_TRY(store_rows(case_file->profile, rules[rule].query, NULL, rows));
    else
        json_array_append_new(rows, json_object());
    for (size_t i = 0; i < json_array_size(rows); i++)
        WW_TRY(rules[rule].judge(case_file, json_array_get(rows, i)));
    return WW_OK;
}

ww_status profile_rules_apply(store *profile, const timeline *times, json_t *result)
{
    const double *phases_ns = times->phases_ns;
    inquiry case_file = {profile, times, result,
                         .busy_ns = phases_ns[PHASE_KERNELS] + phases_ns[PHASE_COPIES]};
    ww_status status = WW_OK;
    for (size_t rule = 0; status == WW_OK && rule < COUNT_OF(rules); rule++) {
        json_t *rows = json_array();
        status = judge_rows(&case_file, rule, rows);
        json_decref(rows);
    }
    return status;
}
