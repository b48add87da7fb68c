/* Keeping what threads reread in shared memory and registers. */
#pragma once

#include "rewrite/rewriter.h"

enum { REUSE_FORMS = 6 };

void reuse_make(rewriter *state, unsigned form);
