/* Several elements a thread. */
#pragma once

#include "rewrite/rewriter.h"

enum { ELEMENTS_FORMS = 6 };

void elements_make(rewriter *state, unsigned form);
