/* A result as text: the screen for its kind. */
#ifndef REPORT_TEXT_SCREENS_H
#define REPORT_TEXT_SCREENS_H

#include "base/result.h"

/* The result's mode where it has one, and else its kind. */
const char *report_view_name(const json_t *result);

/* `is_full` asks for every row of a table, and for names that are not shortened. */
void report_text(const json_t *result, bool has_colour, bool is_full, text *output);

#endif
