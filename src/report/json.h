/* A result as JSON, and a tuning result in Kernel Tuner's T4 format. */
#pragma once

#include "base/result.h"

void report_json(const json_t *result, text *output);
void report_t4(const json_t *result, text *output);
