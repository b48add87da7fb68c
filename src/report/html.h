/* A result as one HTML page. */
#pragma once

#include "base/result.h"

void report_html(const json_t *result, text *output);
