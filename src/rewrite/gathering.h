/* Gathering atomics in a thread, a warp and a block, before they reach global memory. */
#pragma once

#include "rewrite/rewriter.h"

void gathering_make(rewriter *state, unsigned form);
