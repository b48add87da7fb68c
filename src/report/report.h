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

/* Whether a well-formed UTF-8 character is a control other than a line end or a tab, or turns the
 * direction of text. */
bool report_is_steering(const char *character, size_t length, unsigned *code);

/* Appends a user's text with such characters, and bytes that are not UTF-8, shown as their codes,
 * so that it cannot steer a terminal. The second also shows line ends and tabs, for a table. */
void report_add_escaped(text *output, const char *string);
void report_add_escaped_line(text *output, const char *string);

/* Appends text as a cell that no spreadsheet takes for a formula, and that is inert. */
void report_add_csv_cell(text *output, const char *string, bool is_always_quoted);

#endif
