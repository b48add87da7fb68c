/* Laying out a screen of labelled lines. */
#ifndef REPORT_SCREEN_H
#define REPORT_SCREEN_H

#include "base/units.h"
#include "report/report.h"

typedef enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD } style;

enum { SCREEN_WIDTH = 100, SCREEN_INDENT = 13 };

typedef struct screen {
    text *output;
    bool has_colour;
    bool is_full;
    size_t column;
} screen;

void screen_print(screen *view, style look, const char *format, ...) PRINTF_LIKE(3);

/* Moves right to a column, by one space at least. */
void screen_tab(screen *view, size_t column);

/* Starts a line with a label, which may be "", and moves to the indent. */
void screen_label(screen *view, const char *label);

/* Prints prose from the current column, wrapped at the indent, and ends the line. */
void screen_paragraph(screen *view, style look, const char *prose);

/* The parts that every command's screen shares. */
void screen_findings(screen *view, const json_t *result);
void screen_notes(screen *view, const json_t *result);
void screen_heading(screen *view, const json_t *result);
/* As in "16 x 16". */
quantity screen_extents(const json_t *extents);

const char *screen_clock_name(const char *clock);
void screen_datum(screen *view, const char *type_name, const json_t *datum);
void screen_arguments(screen *view, const json_t *arguments);
void screen_launch(screen *view, const json_t *launch);
/* The launch and the arguments. */
void screen_job(screen *view, const json_t *result);
void screen_check(screen *view, const json_t *result);
void screen_time(screen *view, const json_t *time);

/* One for each kind of result. */
void screen_check_result(screen *view, const json_t *result);
void screen_explain(screen *view, const json_t *result);
void screen_explained_kernel(screen *view, const json_t *entry);
void screen_tune(screen *view, const json_t *result);
void screen_compare(screen *view, const json_t *result);
void screen_run_sweep(screen *view, const json_t *result);
void screen_kernel_list(screen *view, const json_t *result);
void screen_builds(screen *view, const json_t *result);
void screen_run(screen *view, const json_t *result);
void screen_profile(screen *view, const json_t *result);
void screen_devices(screen *view, const json_t *result);

#endif
