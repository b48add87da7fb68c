/* A reduction tree in shared memory, as shuffles. */
#pragma once

#include "rewrite/rewriter.h"

void shuffle_tree_make(rewriter *state, unsigned form);
