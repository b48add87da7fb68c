/* What to do about a compiler's error. */
#pragma once

#include "source/source.h"

/* Adds what would mend the error, unless it is listed already or nothing is known. `file` is the
 * text that the error is in, and `line` its line there. */
void remedies_add(byte_span file, byte_span line, const char *message, string_list *remedies);

/* The same for a log that names no line, such as the assembler's. */
void remedies_add_for_log(const char *log, string_list *remedies);
