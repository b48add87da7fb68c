/* Refusing, or warning of, an `#if` that a missing header may have been meant to decide. */
#ifndef SOURCE_SLICE_CONDITIONS_H
#define SOURCE_SLICE_CONDITIONS_H

#include "source/slice/source_slice.h"

ww_status slice_review_conditions(const source_input *input, source_slice *slice);

#endif
