/* The table of a profile's rules, and those that judge its calls. For `waiting-call`, the time at
 * stake is what is charged to the wrong thing. */
#include "profile/analyse/rules.h"

#include "base/units.h"
#include "profile/analyse/kernel_rules.h"
#include "profile/store/cuda_names.h"

#include <math.h>

enum { MANY_LAUNCHES = 500, MANY_ALLOCATIONS = 20, SLOW_START_NS = 50000000, NAMED_IN_LOOP = 12 };

/* Waits and allocations are easy to move out of a loop, so far less than a notable share is worth
 * it. */
static const double least_easy_share = 0.01;

static ww_status judge_failure(judging *state)
{
    const char *call = row_string(state->row, "call");
    cuda_name error = cuda_error_name(call, sqlite3_column_int(state->row, 1));
    result_set(state->evidence, "error", json_string(error.text));
    json_object_del(state->evidence, "is_ignored");
    WW_TRY(judging_name_kernel(state, 0, state->evidence));
    const char *kernel = result_string_at(state->evidence, "short_name");
    text fact = {0};
    text_printf(&fact, "%s%s%s failed with %s (%.0f time%s)", call, *kernel ? " of " : "", kernel,
                error.text, FIGURE("calls"), FIGURE("calls") == 1 ? "" : "s");
    ww_status status = WW_OK;
    if (FIGURE("is_ignored") > 0)
        status = judging_report(state, INFINITY,
                                "%s; the program went on, and never asked CUDA for the error",
                                text_string(&fact));
    else
        findings_note(state->findings, "%s", text_string(&fact));
    text_free(&fact);
    return status;
}

static ww_status describe_loop(const judging *state, text *description)
{
    json_t *names = json_array();
    result_set(state->evidence, "sequence", names);
    const loop_kernels *loop = &state->times->small_launches.loop;
    if (loop->length == 0 || loop->covered < 3 * loop->length)
        return WW_OK;
    text_printf(description, ". This sequence of %zu kernel%s repeats %zu times: ", loop->length,
                loop->length == 1 ? "" : "s", loop->covered / loop->length);
    ww_status status = WW_OK;
    for (size_t i = 0; status == WW_OK && i < loop->length; i++) {
        json_t *kernel = json_object();
        status = judging_name_kernel(state, loop->names[i], kernel);
        json_array_append(names, result_at(kernel, "name"));
        if (i <= NAMED_IN_LOOP)
            text_printf(description, "%s%s", i ? ", " : "",
                        i < NAMED_IN_LOOP ? result_string_at(kernel, "short_name") : "...");
        json_decref(kernel);
    }
    return status;
}

static ww_status judge_launches(judging *state)
{
    size_t count = state->times->small_launches.count;
    double kernel_ns = state->times->small_launches.kernel_ns;
    double gap_ns = state->times->small_launches.gap_ns;
    if (count < MANY_LAUNCHES * state->times->run_count || gap_ns < kernel_ns / 4 ||
        !judging_is_notable(state, gap_ns))
        return WW_OK;
    result_set(state->evidence, "calls", json_integer((json_int_t)count));
    result_set(state->evidence, "kernel_ns", result_figure(kernel_ns));
    result_set(state->evidence, "gap_ns", result_figure(gap_ns));
    text loop = {0};
    ww_status status = describe_loop(state, &loop);
    if (status == WW_OK)
        status = judging_report(
            state, gap_ns + kernel_ns,
            "%zu small kernels run for %s each, and the GPU waits %s for each launch%s", count,
            units_time(kernel_ns / (double)count).text, units_time(gap_ns / (double)count).text,
            text_string(&loop));
    text_free(&loop);
    return status;
}

static ww_status judge_repeats(judging *state)
{
    if (!judging_is_notable(state, FIGURE("total_ns")))
        return WW_OK;
    char arrays[64] = "host array is";
    if (FIGURE("arrays") > 1)
        FORMAT(arrays, "%.0f host arrays are each", FIGURE("arrays"));
    return judging_report(state, FIGURE("total_ns"),
                          "the same %s uploaded %.0f times with the same bytes (some compared in "
                          "full, the rest by a sample): %s a call",
                          arrays, FIGURE("uploads"), units_bytes(FIGURE("bytes_per_call")).text);
}

static ww_status judge_allocation(judging *state)
{
    size_t cycles = state->times->allocation.cycles;
    size_t calls = state->times->allocation.calls;
    double total_ns = state->times->phases_ns[PHASE_ALLOCATION];
    if (cycles < MANY_ALLOCATIONS * state->times->run_count ||
        total_ns < fmax(NOTABLE_NS, least_easy_share * judging_busy_ns(state)))
        return WW_OK;
    result_set(state->evidence, "cycles", json_integer((json_int_t)cycles));
    result_set(state->evidence, "calls", json_integer((json_int_t)calls));
    int64_t usual_bytes;
    WW_TRY(store_number(state->profile, "usual_allocation", NULL, &usual_bytes));
    char size[64] = "";
    if (usual_bytes > 0) {
        result_set(state->evidence, "usual_bytes", json_integer(usual_bytes));
        FORMAT(size, ", most often %s", units_bytes((double)usual_bytes).text);
    }
    return judging_report(state, total_ns,
                          "memory is freed and allocated again %zu times%s; the %zu calls keep "
                          "the GPU waiting for %s, against %s of kernels",
                          cycles, size, calls, units_time(total_ns).text,
                          units_time(state->times->phases_ns[PHASE_KERNELS]).text);
}

/* A copy that overlaps a kernel costs nothing. */
static double exposed_copy_ns(const judging *state)
{
    return fmin(FIGURE("total_ns"), state->times->phases_ns[PHASE_COPIES]);
}

static ww_status judge_copies(judging *state)
{
    double copy_ns = exposed_copy_ns(state);
    double kernel_ns = state->times->phases_ns[PHASE_KERNELS];
    if (kernel_ns <= 0 || copy_ns <= kernel_ns || !judging_is_notable(state, copy_ns))
        return WW_OK;
    return judging_report(
        state, copy_ns, "copying %s between host and GPU takes %s, %s as long as the kernels (%s)",
        units_bytes(FIGURE("bytes")).text, units_time(copy_ns).text,
        units_ratio(copy_ns / kernel_ns).text, units_time(kernel_ns).text);
}

static ww_status judge_pageable(judging *state)
{
    double copy_ns = exposed_copy_ns(state);
    if (!judging_is_notable(state, copy_ns))
        return WW_OK;
    return judging_report(
        state, copy_ns, "%s go to or from pageable memory, at %s, in %.0f large cop%s",
        units_bytes(FIGURE("bytes")).text, units_rate(FIGURE("bytes_per_s"), "B/s").text,
        FIGURE("calls"), FIGURE("calls") == 1 ? "y" : "ies");
}

static ww_status judge_first_launches(judging *state)
{
    const profile_phases *times = state->times;
    double total_ns = times->first_launches.total_ns;
    if (total_ns < SLOW_START_NS * (double)times->run_count || !judging_is_notable(state, total_ns))
        return WW_OK;
    WW_TRY(judging_name_kernel(state, times->first_launches.longest_name, state->evidence));
    double compile_ns = times->first_launches.longest_compile_ns;
    double loading_ns = times->first_launches.longest_ns - compile_ns;
    result_set(state->evidence, "compile_ns", result_figure(compile_ns));
    result_set(state->evidence, "loading_ns", result_figure(loading_ns));
    char compiling[160] = "";
    if (compile_ns > 0)
        FORMAT(
            compiling,
            "%s of host work (compilation, unless the program did something else just then) and ",
            units_time(compile_ns).text);
    char others[128] = "";
    if (times->first_launches.count > 1)
        FORMAT(others, "; %zu first launches wait %s in all", times->first_launches.count,
               units_time(total_ns).text);
    return judging_report(
        state, total_ns,
        "the first launch of %s waits for %s%s of module loading, then runs for %s%s",
        result_string_at(state->evidence, "short_name"), compiling, units_time(loading_ns).text,
        units_time(times->first_launches.longest_kernel_ns).text, others);
}

/* `sync-in-loop` speaks of the same waits, and says what they cost. */
static bool has_told_of_syncs(const judging *state)
{
    for (size_t i = 0; i < state->findings->count; i++)
        if (string_equal(state->findings->items[i].rule, "sync-in-loop"))
            return true;
    return false;
}

static ww_status judge_waiting(judging *state)
{
    const profile_phases *times = state->times;
    size_t count = times->waiting_copies.count;
    double wait_ns = times->waiting_copies.wait_ns;
    double call_ns = times->waiting_copies.call_ns;
    double copy_ns = times->waiting_copies.copy_ns;
    if (!judging_is_notable(state, wait_ns) || has_told_of_syncs(state))
        return WW_OK;
    result_set(state->evidence, "process", json_integer(times->waiting_copies.longest_process));
    result_set(state->evidence, "correlation",
               json_integer(times->waiting_copies.longest_correlation));
    WW_TRY(
        store_columns(state->profile, "call_named", json_copy(state->evidence), state->evidence));
    result_set(state->evidence, "calls", json_integer((json_int_t)count));
    result_set(state->evidence, "call_ns", result_figure(call_ns));
    result_set(state->evidence, "copy_ns", result_figure(copy_ns));
    return judging_report(state, wait_ns,
                          "%s looks slow (%s in %zu call%s), but copies for only %s: for %s it "
                          "waits for earlier kernels",
                          result_string_at(state->evidence, "call"), units_time(call_ns).text,
                          count, count == 1 ? "" : "s", units_time(copy_ns).text,
                          units_time(wait_ns).text);
}

static ww_status judge_imbalance(judging *state)
{
    double excess_ns = FIGURE("max_kernel_ns") - FIGURE("mean_kernel_ns");
    if (!(excess_ns >= NOTABLE_NS && FIGURE("ratio") >= 1 + NOTABLE_SHARE))
        return WW_OK;
    return judging_report(state, excess_ns * (double)state->times->run_count,
                          "rank %.0f runs kernels for %s, %s the mean of the %.0f ranks",
                          FIGURE("slowest_rank"), units_time(FIGURE("max_kernel_ns")).text,
                          units_ratio(FIGURE("ratio")).text, FIGURE("ranks"));
}

/* Taking one wait out only moves the stall to the next, so the lines are judged together. */
static ww_status judge_syncs(judging *state)
{
    double stall_ns = FIGURE("stall_ns");
    double hidden_share = fmin(1, judging_busy_ns(state) / FIGURE("all_stalls_ns"));
    json_object_del(state->evidence, "all_stalls_ns");
    if (!(stall_ns * hidden_share >= NOTABLE_NS &&
          FIGURE("all_stalls_ns") >= least_easy_share * judging_busy_ns(state)))
        return WW_OK;
    return judging_report(
        state, stall_ns * hidden_share,
        "the host waits for the GPU %.0f times, and each time the GPU then waits %s for more work",
        FIGURE("waits"), units_time(stall_ns / (FIGURE("waits") - 1)).text);
}

static const profile_rule rules[] = {
    {"failed-call", "failures", judge_failure, "site_of_failure"},
    {"tiny-block", "tiny_blocks", kernel_rules_judge_tiny_block, "site_of_kernel"},
    {"tiny-grid", "tiny_grids", kernel_rules_judge_tiny_grid, "site_of_kernel"},
    {"short-blocks", "short_blocks", kernel_rules_judge_short_blocks, "site_of_kernel"},
    {"few-warps", "few_warps", kernel_rules_judge_few_warps, "site_of_kernel"},
    {"fusable-kernels", "chains", kernel_rules_judge_chains, "site_of_row"},
    {"tensor-cores-unused", "plain_products", kernel_rules_judge_products, "site_of_products"},
    {"launch-bound", NULL, judge_launches, "site_of_small_kernels"},
    {"sync-in-loop", "syncs", judge_syncs, "site_of_row"},
    {"repeated-upload", "repeated_uploads", judge_repeats, "site_of_repeats"},
    {"allocation-in-loop", NULL, judge_allocation, "site_of_allocations"},
    {"copy-dominates", "host_copies", judge_copies, "site_of_host_copies"},
    {"pageable-copy", "pageable_copies", judge_pageable, "site_of_pageable_copies"},
    {"first-call-cost", NULL, judge_first_launches, "site_of_first_launch"},
    {"waiting-call", NULL, judge_waiting, "site_of_call"},
    {"rank-imbalance", "imbalance", judge_imbalance, "site_of_kernels"},
};

static ww_status judge_row(sqlite3_stmt *row, void *context)
{
    judging *state = context;
    state->row = row;
    state->evidence = row ? row_object(row) : json_object();
    ww_status status = state->rule->judge(state);
    json_decref(state->evidence);
    return status;
}

ww_status profile_rules_apply(store *profile, const profile_phases *times, finding_list *findings)
{
    judging state = {profile, times, .findings = findings};
    ww_status status = WW_OK;
    for (state.rule = rules; status == WW_OK && state.rule < rules + COUNT_OF(rules); state.rule++)
        status = state.rule->query
                     ? store_visit(profile, state.rule->query, NULL, judge_row, &state)
                     : judge_row(NULL, &state);
    free(state.stakes_ns.items);
    return status;
}
