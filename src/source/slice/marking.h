/* Marking as kept what a slice's entry reaches. */
#ifndef SOURCE_SLICE_MARKING_H
#define SOURCE_SLICE_MARKING_H

#include "source/slice/source_slice.h"

ww_status slice_mark_reached(source_slice *slice);

#endif
