/* The lines that several screens share. */
#pragma once

#include "report/text/screen.h"

void screen_heading(screen *view, const json_t *result);
void screen_launch(screen *view, const json_t *launch);
void screen_arguments(screen *view, const json_t *launched);
/* The launches, each with its arguments. */
/* Where a launch from main() was made; nothing for any other. The name may be NULL. */
void screen_origin(screen *view, const json_t *result, const char *kernel_name);
void screen_job(screen *view, const json_t *result);
/* How the outputs were verified, and the verdict. */
void screen_check(screen *view, const json_t *result);
void screen_time(screen *view, const json_t *time);
void screen_findings(screen *view, const json_t *result);
void screen_notes(screen *view, const json_t *result);

void screen_datum(screen *view, const char *type_name, const json_t *datum);
/* As in "16 x 16". */
quantity screen_extents(const json_t *extents);
const char *screen_clock_name(const char *clock);
bool shows_mismatch(const json_t *result);
size_t count_errors(const json_t *result);
