/* Padding shared arrays whose accesses meet in a bank. */
#pragma once

#include "rewrite/rewriter.h"

void padding_make(rewriter *state, unsigned form);
