/* Writing a slice out for a compiler. */
#pragma once

#include "source/slice/source_slice.h"

/* Keeps the kernel's name, and those of std::, from clashing with the libraries'. */
void slice_settle_names(source_slice *slice);

/* Appends the kept tokens, each on its original line of its original file. */
void slice_write(const source_slice *slice, text *code);
/* The same, with the files under the names that NVRTC needs. */
void slice_write_for_nvrtc(const source_slice *slice, text *code);
