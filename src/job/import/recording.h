/* Making a capture of a launch that a program's main() made. */
#pragma once

#include "job/import/capture.h"

/* `recorded` is as recorded_launch.h describes. The caller fills (*made)->main's place and
 * kernels, and releases *made. */
ww_status capture_from_recording(byte_span recorded, capture **made);

/* Whether two such captures give their kernels the same data. Memory that is unwritten, or all
 * zeros, may have any length. */
bool captures_have_same_inputs(const capture *first, const capture *second);

/* `first` and `second` are two runs of one program. Wherever they differ, its data is random, and
 * `other`, of a variant of that program, takes the first's. */
void capture_adopt_random_inputs(capture *other, const capture *first, const capture *second);
