/* Making a kernel's casts and shifts give a GPU's values. */
#pragma once

#include "source/slice/source_slice.h"

/* Comes after any other rewriting. The marks vanish where WW_HOST_OPERATORS is defined. The strings
 * that the tokens then point to are added to `kept`. */
ww_status cpu_mark_operators(source_slice *slice, string_list *kept);
