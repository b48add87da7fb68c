/* The front end: from a user's file to the code that one kernel needs. */
#pragma once

#include "source/slice/source_slice.h"

/* Preprocesses, finds the kernel, and marks the tokens that it reaches. With no host compiler the
 * source is taken as it is. The caller frees *slice, also on failure. */
ww_status slice_create(const source_input *input, int architecture, source_slice *slice);
/* The same with nothing refused or renamed, for a slice that is only to be looked at. */
ww_status slice_reach(const source_input *input, int architecture, source_slice *slice);
/* The first steps alone: there are items, but no entry. The caller frees *slice in any case. */
ww_status slice_read(const source_input *input, int architecture, source_slice *slice);

/* Says that the file defines no kernel. */
ww_status slice_fail_without_kernel(const source_input *input);
