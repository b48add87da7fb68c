/* Marking as kept what a slice's entry reaches. */
#pragma once

#include "source/slice/source_slice.h"

ww_status slice_mark_reached(source_slice *slice);
