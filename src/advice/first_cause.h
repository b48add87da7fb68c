/* The one cause that `run` and `check` show of a kernel. */
#pragma once

#include "advice/cause_wording.h"

/* Places the kernel's counts on their lines, but only if they may show a cause. `image` is the one
 * that was counted. The kernel's time is a measured one, or NaN. */
void first_cause_add(counted_kernel kernel, byte_span image, const card_figures *card,
                     finding_list *findings);
