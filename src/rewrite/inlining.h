/* A step towards the normal form: a call of a function with a loop becomes that function's
 * body. */
#pragma once

#include "rewrite/rewriter.h"

void inlining_make(rewriter *state);
