/* The views of a result. Each appends to a text. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "base/result.h"

void report_text(const json_t *result, bool has_colour, text *output);
void report_json(const json_t *result, text *output);
void report_csv(const json_t *result, text *output);
void report_t4(const json_t *result, text *output);

/* Appends text from a user's file with its control characters made visible, so that it cannot
 * steer a terminal. */
void report_add_inert(text *output, const char *string);

#endif
