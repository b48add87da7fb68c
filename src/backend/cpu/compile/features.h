/* The CUDA features that a kernel uses, and those that the CPU lacks. */
#pragma once

#include "source/slice/source_slice.h"

/* Whether the kernel has barriers or warp operations, and so needs fibers. */
bool cpu_threads_meet(const source_slice *slice);

/* Appends the parts of the prelude that the slice needs. */
void cpu_write_features(const source_slice *slice, text *code);

/* Rewrites the `asm` statement at `keyword`, if it is one that the CPU can run. */
bool cpu_translate_assembly(token *keyword);

/* Translates what inline PTX it can, and refuses the rest. */
ww_status cpu_rewrite_assembly(source_slice *slice);

/* For a kernel that uses a texture or a surface, and will be given none. */
ww_status cpu_refuse_textures(const source_slice *slice);

/* After a failed compile: refuses by name a CUDA feature that the log shows to be the cause. */
ww_status cpu_refuse_missing_feature(const source_slice *slice, const char *log);
