/* A result as text: the screen for its kind. */
#pragma once

#include "base/result.h"

/* The result's mode where it has one, and else its kind. */
const char *report_view_name(const json_t *result);

/* `is_full` asks for every row of a table, and for names that are not shortened. */
void report_text(const json_t *result, bool has_colour, bool is_full, text *output);
