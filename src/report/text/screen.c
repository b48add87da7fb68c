/* Laying out a screen: labelled lines, prose and tables. */
#include "report/text/screen.h"

#include "base/list.h"
#include "report/escape.h"

#include <string.h>

enum { COLUMN_GAP = 3 };

void screen_print(screen *view, style look, const char *format, ...)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",    [STYLE_DIM] = "2",    [STYLE_GOOD] = "1;32",
        [STYLE_WARN] = "1;33", [STYLE_BAD] = "1;31",
    };
    text formatted = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&formatted, format, arguments);
    va_end(arguments);

    bool is_styled = view->has_colour && codes[look];
    if (is_styled)
        text_printf(view->output, "\033[%sm", codes[look]);
    report_add_escaped(view->output, text_string(&formatted));
    if (is_styled)
        text_add(view->output, "\033[0m");
    for (size_t i = 0; i < formatted.size; i++) {
        bool starts_character = (formatted.data[i] & 0xc0) != 0x80;
        view->column = formatted.data[i] == '\n' ? 0 : view->column + starts_character;
    }
    text_free(&formatted);
}

void screen_tab(screen *view, size_t column)
{
    screen_print(view, STYLE_PLAIN, "%*s", column > view->column ? (int)(column - view->column) : 1,
                 "");
}

void screen_label(screen *view, const char *label)
{
    screen_print(view, STYLE_DIM, "  %s", label);
    screen_tab(view, SCREEN_INDENT);
}

/* As many whole words as fit, and at least one. */
static size_t fitting_length(const char *prose, size_t room)
{
    size_t length = strcspn(prose, "\n");
    if (length <= room)
        return length;
    const char *space = memrchr(prose, ' ', room + 1);
    return space && space > prose ? (size_t)(space - prose) : strcspn(prose + 1, " \n") + 1;
}

void screen_paragraph(screen *view, style look, const char *prose)
{
    for (;;) {
        size_t length =
            fitting_length(prose, view->column < SCREEN_WIDTH ? SCREEN_WIDTH - view->column : 0);
        screen_print(view, look, "%.*s", (int)length, prose);
        screen_print(view, STYLE_PLAIN, "\n");
        if (prose[length] == '\0')
            return;
        prose += length + 1;
        screen_tab(view, SCREEN_INDENT);
    }
}

void screen_labelled_paragraph(screen *view, const char *label, style look, const char *prose)
{
    screen_label(view, label);
    screen_paragraph(view, look, prose);
}

table table_create(const char *const *headings)
{
    table grid = {0};
    string_list_extend(&grid.cells, headings);
    grid.column_count = grid.cells.count;
    return grid;
}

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
            start += width + COLUMN_GAP;
        if (column + 1 == column_count)
            screen_print(view, STYLE_PLAIN, "\n");
    }
    string_list_free(&grid->cells);
}
