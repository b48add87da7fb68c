/* Putting a launch's accesses and its arithmetic on their source lines. */
#pragma once

#include "check/counting/launch_counts.h"

/* `image` is the one that was counted. This starts two programs, which takes longer than a small
 * launch's counts. On any failure there are no counts, and `absence` says why. */
void launch_counts_place(byte_span image, launch_counts *counts);
