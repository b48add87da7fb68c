/* Keeping a file's other kernels fast, where some must run in lock step. */
#pragma once

#include "program/build/module.h"

/* Whether code that is compiled for lock step has kernels that do not need it, and no state that
 * two compilations would have to share. */
bool lock_step_is_separable(text *stepped);

/* Replaces `stepped` by an object that has its kernels for lock step, and the rest from `plain`. */
ww_status lock_step_combine(const build_settings *settings, text *stepped, text *plain,
                            const char *stem);
