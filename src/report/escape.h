/* Users' text made harmless to a terminal. */
#pragma once

#include "base/text.h"

/* Whether a well-formed UTF-8 character is a control other than a line end or a tab, or turns the
 * direction of text. */
bool report_is_steering(const char *character, size_t length, unsigned *code);

/* Appends a user's text with such characters, and bytes that are not UTF-8, shown as their codes,
 * so that it cannot steer a terminal. The second also shows line ends and tabs, for a table. */
void report_add_escaped(text *output, const char *string);
void report_add_escaped_line(text *output, const char *string);
