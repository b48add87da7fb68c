/* The rules of `profile` that judge kernels: their launch shapes, and what they could be instead.
 */
#pragma once

#include "profile/analyse/judging.h"

ww_status kernel_rules_judge_tiny_block(judging *state);
ww_status kernel_rules_judge_tiny_grid(judging *state);
ww_status kernel_rules_judge_short_blocks(judging *state);
ww_status kernel_rules_judge_few_warps(judging *state);
ww_status kernel_rules_judge_chains(judging *state);
ww_status kernel_rules_judge_products(judging *state);
