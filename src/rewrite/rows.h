/* A warp or a block for each row, where a thread had one. */
#pragma once

#include "rewrite/rewriter.h"

enum { ROWS_FORMS = 6 };

void rows_make(rewriter *state, unsigned form);
