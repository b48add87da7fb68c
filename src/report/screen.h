/* Laying out a screen of labelled lines. */
#ifndef REPORT_SCREEN_H
#define REPORT_SCREEN_H

#include "base/units.h"
#include "report/report.h"

typedef enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD } style;

enum { PAGE_WIDTH = 100, PAGE_INDENT = 13 };

typedef struct page {
    text *output;
    bool has_colour;
    bool is_full;
    size_t column;
} page;

void page_print(page *sheet, style look, const char *format, ...) PRINTF_LIKE(3);

/* Moves right to a column, by one space at least. */
void page_tab(page *sheet, size_t column);

/* Starts a line with a label, which may be "", and moves to the indent. */
void page_label(page *sheet, const char *label);

/* Prints prose from the current column, wrapped at the indent, and ends the line. */
void page_paragraph(page *sheet, style look, const char *prose);

/* The parts that every command's screen shares. */
void page_findings(page *sheet, const json_t *result);
void page_notes(page *sheet, const json_t *result);
void page_heading(page *sheet, const json_t *result);
/* As in "16 x 16". */
quantity page_extents(const json_t *extents);

const char *page_clock_name(const char *clock);
void page_datum(page *sheet, const char *type_name, const json_t *datum);
void page_arguments(page *sheet, const json_t *arguments);
void page_launch(page *sheet, const json_t *launch);
/* The launch and the arguments. */
void page_job(page *sheet, const json_t *result);
void page_check(page *sheet, const json_t *result);
void page_time(page *sheet, const json_t *time);

/* One for each kind of result. */
void page_check_result(page *sheet, const json_t *result);
void page_explain(page *sheet, const json_t *result);
void page_explained_kernel(page *sheet, const json_t *entry);
void page_tune(page *sheet, const json_t *result);
void page_compare(page *sheet, const json_t *result);
void page_run_sweep(page *sheet, const json_t *result);
void page_kernel_list(page *sheet, const json_t *result);
void page_builds(page *sheet, const json_t *result);
void page_run(page *sheet, const json_t *result);
void page_profile(page *sheet, const json_t *result);
void page_devices(page *sheet, const json_t *result);

#endif
