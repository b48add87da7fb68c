/* Swapping thread axes, so that threadIdx.x walks along memory. */
#pragma once

#include "rewrite/rewriter.h"

enum { AXES_FORMS = 3 };

void axes_make(rewriter *state, unsigned form);
