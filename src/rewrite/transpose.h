/* A transposing access, staged through shared memory. */
#pragma once

#include "rewrite/rewriter.h"

enum { TRANSPOSE_FORMS = 2 };

void transpose_make(rewriter *state, unsigned form);
