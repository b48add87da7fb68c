/* Refusing, or warning of, an `#if` that a missing header may have been meant to decide. */
#pragma once

#include "source/slice/source_slice.h"

ww_status slice_review_conditions(const source_input *input, source_slice *slice);
