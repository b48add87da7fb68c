/* The spaces and line ends that editors, web pages and legacy encodings leave in text. */
#pragma once

#include "base/text.h"

/* The length of the no-break, wide or zero-width space that `bytes` starts with, or 0. */
size_t odd_space_length(const char *bytes, size_t size);

/* Appends the bytes with a plain space for each odd one, and nothing for those of no width. */
void text_append_plain(text *target, byte_span bytes);

bool are_same_but_for_spaces(const char *first, const char *second);

/* Puts spaces in place of all but the line ends. */
void blank_keeping_lines(char *start, const char *end);

/* Steps through the lines, which LF, CRLF or CR ends. Start with *line zeroed. */
bool span_next_line(byte_span whole, byte_span *line);

/* The line with this number, from 1, without its end. Its data is NULL if there is none. */
byte_span span_line(byte_span whole, int number);
