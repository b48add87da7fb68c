/* The screen of `explain`. */
#pragma once

#include "report/text/screen.h"

/* One kernel of `profile --explain`. */
void screen_explained_kernel(screen *view, const json_t *entry);
