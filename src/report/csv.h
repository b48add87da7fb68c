/* A result as a CSV table. */
#pragma once

#include "base/result.h"

void report_csv(const json_t *result, text *output);

/* Appends text as a cell that no spreadsheet takes for a formula, and that is inert. */
void report_add_csv_cell(text *output, const char *string, bool is_always_quoted);
