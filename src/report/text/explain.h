/* The screen of `explain`. */
#ifndef REPORT_TEXT_EXPLAIN_H
#define REPORT_TEXT_EXPLAIN_H

#include "report/text/screen.h"

/* One kernel of `profile --explain`. */
void screen_explained_kernel(screen *view, const json_t *entry);

#endif
