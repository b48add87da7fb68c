/* Laying out a screen: labelled lines, prose and tables. */
#pragma once

#include "base/result.h"
#include "base/units.h"

typedef enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD } style;

enum { SCREEN_WIDTH = 100, SCREEN_INDENT = 13, MOST_COLUMNS = 8 };

typedef struct screen {
    text *output;
    bool has_colour;
    bool is_full;
    size_t column;
} screen;

/* The screen of one kind of result, which is a file of this folder and a row in screens.c. */
typedef struct result_screen {
    const char *name;
    void (*write)(screen *view, const json_t *result);
} result_screen;

void screen_print(screen *view, style look, const char *format, ...) PRINTF_LIKE(3);

/* Moves right to a column, by one space at least. */
void screen_tab(screen *view, size_t column);

/* Starts a line with a label, which may be "", and moves to the indent. */
void screen_label(screen *view, const char *label);
#define SCREEN_LINE(view, label, ...) (screen_label(view, label), screen_print(view, __VA_ARGS__))

/* Points `each` at the items of the list at `path` in turn, and counts them in `i`. It is two
 * loops, so `break` does not leave it. */
#define FOR_EACH_AT(each, value, path)                                                             \
    for (size_t i = 0; i < json_array_size(result_at(value, path)); i++)                           \
        for (const json_t *each = json_array_get(result_at(value, path), i); each; each = NULL)

/* A figure of a result as a string, in the form of units_time(), units_bytes() or another. */
#define SHOWN(unit, value, path) units_##unit(result_figure_at(value, path)).text

/* Prints prose from the current column, wrapped at the indent, and ends the line. */
void screen_paragraph(screen *view, style look, const char *prose);
void screen_labelled_paragraph(screen *view, const char *label, style look, const char *prose);

typedef struct table {
    size_t column_count;
    bool has_figures_first; /* all columns but the last are aligned to the right */
    bool is_full;           /* as for the screen: its names are not to be shortened */
    string_list cells;
} table;

/* Starts with its row of headings, which end with NULL. */
table table_create(const char *const *headings);
#define TABLE(...) table_create((const char *[]){__VA_ARGS__, NULL})
#define TABLE_CELL(grid, ...) string_list_add(&(grid)->cells, __VA_ARGS__)

/* A number or a string of the result, as it would be typed. */
void table_add_value(table *grid, const json_t *value);

/* Prints and frees it. A column with nothing under its heading is left out. */
void screen_table(screen *view, table *grid);
