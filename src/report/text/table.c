/* Tables whose columns fit their cells. */
#include "report/text/table.h"

#include "base/list.h"

enum { GAP = 3 };

void table_add_value(table *grid, const json_t *value)
{
    text shown = {0};
    result_write_value(value, &shown);
    TABLE_CELL(grid, "%s", text_string(&shown));
    text_free(&shown);
}

static size_t width_of(const char *cell)
{
    size_t width = 0;
    for (; *cell; cell++)
        width += (*cell & 0xc0) != 0x80;
    return width;
}

/* A name with a line end in it could otherwise pass for another row. */
static void escape_cells(string_list *cells)
{
    string_list escaped = {0};
    text cell = {0};
    for (size_t i = 0; i < cells->count; i++) {
        text_clear(&cell);
        report_add_escaped_line(&cell, cells->items[i]);
        string_list_add(&escaped, "%s", text_string(&cell));
    }
    text_free(&cell);
    string_list_free(cells);
    *cells = escaped;
}

void screen_table(screen *view, table *grid)
{
    escape_cells(&grid->cells);
    size_t widths[MOST_COLUMNS] = {0};
    size_t column_count = larger(grid->column_count, 1);
    for (size_t i = column_count; i < grid->cells.count; i++)
        widths[i % column_count] = larger(widths[i % column_count], width_of(grid->cells.items[i]));
    size_t start = 0;
    for (size_t i = 0; i < grid->cells.count; i++) {
        size_t column = i % column_count;
        const char *cell = grid->cells.items[i];
        start = column == 0 ? 2 : start;
        size_t width = larger(widths[column], width_of(grid->cells.items[column]));
        bool is_figure = grid->has_figures_first && column + 1 < column_count;
        if (widths[column] > 0 && *cell) {
            screen_tab(view, start + (is_figure ? width - width_of(cell) : 0));
            screen_print(view, i < column_count ? STYLE_DIM : STYLE_PLAIN, "%s", cell);
        }
        if (widths[column] > 0)
            start += width + GAP;
        if (column + 1 == column_count)
            screen_print(view, STYLE_PLAIN, "\n");
    }
    string_list_free(&grid->cells);
}
