/* Small changes that keep a kernel's meaning, and show the rewrites what its variables hold. They
 * are made only for a rewrite that needs them. */
#pragma once

#include "rewrite/rewriter.h"

/* Makes the first kind of change that applies, or passes. */
void normal_form_take_step(rewriter *state, unsigned form);
