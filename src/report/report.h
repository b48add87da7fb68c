/* The views of a result. Each appends to a text. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/result.h"

/* The result's mode where it has one, and else its kind. */
const char *report_view_name(const json_t *result);

/* `is_full` asks for every row of a table, and for names that are not shortened. */
void report_text(const json_t *result, bool has_colour, bool is_full, text *output);
void report_json(const json_t *result, text *output);
void report_csv(const json_t *result, text *output);
void report_html(const json_t *result, text *output);
void report_t4(const json_t *result, text *output);

/* Appends text from a user's file with its control characters made visible, so that it cannot
 * steer a terminal. */
void report_add_inert(text *output, const char *string);

/* Appends text as a cell that no spreadsheet takes for a formula. */
void report_add_csv_cell(text *output, const char *string, bool is_always_quoted);

#endif
