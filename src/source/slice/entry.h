/* Choosing the kernel or host function that a slice starts from. */
#pragma once

#include "source/slice/source_slice.h"

ww_status slice_choose_entry(const source_input *input, source_slice *slice);

/* Says that the file defines no kernel. */
ww_status slice_fail_without_kernel(const source_input *input);
