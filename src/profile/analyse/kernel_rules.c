/* The rules of `profile` that judge kernels. */
#include "profile/analyse/kernel_rules.h"

#include "base/units.h"

/* Tensor cores have at most this many times the rate of plain float32 arithmetic. */
static const double tensor_core_gain = 8;

/* Beyond this, the kernels overlap, and others may be using what one leaves idle. */
static const double most_overlap = 1.2;

static const char *short_name(const judging *state)
{
    return result_string_at(state->evidence, "short_name");
}

ww_status kernel_rules_judge_tiny_block(judging *state)
{
    WW_TRY(judging_name_kernel(state, 0, state->evidence));
    return judging_report(state, FIGURE("total_ns"),
                          "%s runs in blocks of %.0f thread%s (%.0f of them), so %.0f of each "
                          "warp's 32 lanes do nothing; it takes %s",
                          short_name(state), FIGURE("threads"), FIGURE("threads") == 1 ? "" : "s",
                          FIGURE("blocks"), 32 - FIGURE("threads"),
                          units_time(FIGURE("total_ns")).text);
}

ww_status kernel_rules_judge_tiny_grid(judging *state)
{
    double idle_count = FIGURE("multiprocessors") - FIGURE("blocks");
    double stake_ns = FIGURE("total_ns") * idle_count / FIGURE("multiprocessors");
    json_object_del(state->evidence, "all_kernels_ns");
    if (!judging_is_notable(state, stake_ns) ||
        FIGURE("all_kernels_ns") > most_overlap * state->times->phases_ns[PHASE_KERNELS])
        return WW_OK;
    WW_TRY(judging_name_kernel(state, 0, state->evidence));
    return judging_report(
        state, stake_ns,
        "%s runs in %.0f block%s, so %.0f of the %.0f multiprocessors are idle; it takes %s",
        short_name(state), FIGURE("blocks"), FIGURE("blocks") == 1 ? "" : "s", idle_count,
        FIGURE("multiprocessors"), units_time(FIGURE("total_ns")).text);
}

ww_status kernel_rules_judge_short_blocks(judging *state)
{
    if (!judging_is_notable(state, FIGURE("total_ns")))
        return WW_OK;
    WW_TRY(judging_name_kernel(state, 0, state->evidence));
    return judging_report(
        state, FIGURE("total_ns"),
        "%s has %.0f blocks, and its %s a launch is about what the GPU takes to start that many",
        short_name(state), FIGURE("blocks"), units_time(FIGURE("total_ns") / FIGURE("calls")).text);
}

ww_status kernel_rules_judge_few_warps(judging *state)
{
    if (!judging_is_notable(state, FIGURE("total_ns")))
        return WW_OK;
    WW_TRY(judging_name_kernel(state, 0, state->evidence));
    return judging_report(state, FIGURE("total_ns"),
                          "%s has num_warps=%.0f, so a multiprocessor runs at most %.0f warps at "
                          "a time, though each program has %s of work; it takes %s",
                          short_name(state), FIGURE("threads") / 32, FIGURE("warps"),
                          units_time(FIGURE("block_ns")).text, units_time(FIGURE("total_ns")).text);
}

ww_status kernel_rules_judge_chains(judging *state)
{
    json_object_del(state->evidence, "fusable_ns");
    if (!judging_is_notable(state, FIGURE("fusable_ns")))
        return WW_OK;
    return judging_report(state, FIGURE("fusable_ns"),
                          "the line runs %.0f elementwise kernels in a row, %.0f time%s, and "
                          "each goes through memory; they take %s",
                          FIGURE("kernels"), FIGURE("chains"), FIGURE("chains") == 1 ? "" : "s",
                          units_time(FIGURE("total_ns")).text);
}

ww_status kernel_rules_judge_products(judging *state)
{
    double stake_ns = FIGURE("total_ns") * (1 - 1 / tensor_core_gain);
    if (!judging_is_notable(state, stake_ns))
        return WW_OK;
    return judging_report(
        state, stake_ns, "%.0f matrix products in float32 take %s, and leave the tensor cores idle",
        FIGURE("calls"), units_time(FIGURE("total_ns")).text);
}
