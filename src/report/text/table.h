/* Tables whose columns fit their cells. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include "report/text/screen.h"

enum { MOST_COLUMNS = 8 };

/* Set `column_count`, and zero the rest. The first row is the heading. */
typedef struct table {
    size_t column_count;
    bool has_figures_first; /* all columns but the last are aligned to the right */
    string_list cells;
} table;

#define TABLE_CELL(grid, ...) string_list_add(&(grid)->cells, __VA_ARGS__)

/* A number or a string of the result, as it would be typed. */
void table_add_value(table *grid, const json_t *value);

/* Prints and frees it. A column with nothing under its heading is left out. */
void screen_table(screen *view, table *grid);

#endif
