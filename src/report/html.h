/* A result as one HTML page. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "base/result.h"

void report_html(const json_t *result, text *output);

#endif
