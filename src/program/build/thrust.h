/* Finding Thrust's headers. */
#pragma once

#include "base/text.h"

/* Adds the compiler's flags for the first copy found. They go after those for our own headers. With
 * none, the compiler's own folders may still have one. */
void thrust_add_folder(string_list *arguments);
