/* nvprof's tables, as text or CSV, and its ways of writing a number. */
#include "profile/nvprof/sheet.h"

#include "report/csv.h"
#include "report/escape.h"

#include <math.h>
#include <string.h>

enum { UNIT_COUNT = 4, GAP = 2 };

static const struct {
    double inverse[UNIT_COUNT]; /* multiplying by these gives nvprof's last digits */
    const char *units[UNIT_COUNT];
} scales[] = {
    [CELL_TIME] = {{1, 1e-3, 1e-6, 1e-9}, {"ns", "us", "ms", "s"}},
    [CELL_BYTES] = {{1, 0x1p-10, 0x1p-20, 0x1p-30}, {"B", "KB", "MB", "GB"}},
    [CELL_RATE] = {{1, 0x1p-10, 0x1p-20, 0x1p-30}, {"B/s", "KB/s", "MB/s", "GB/s"}},
};

typedef struct figure {
    char text[64];
} figure;

bool sheet_is_csv(const sheet *table)
{
    return table->report->options->switches & NVPROF_CSV;
}

bool sheet_has_units_row(const sheet *table)
{
    const char *unit = table->report->options->unit;
    return sheet_is_csv(table) || (unit && !string_equal(unit, "auto"));
}

static int natural_unit(cell_kind kind, double value)
{
    int unit = 0;
    while (unit + 1 < UNIT_COUNT && value * scales[kind].inverse[unit] >= 1000)
        unit++;
    return unit;
}

static int column_unit(const sheet *table, size_t column)
{
    cell_kind kind = table->columns[column].kind;
    const char *chosen = table->report->options->unit;
    for (int unit = 0; chosen && unit < UNIT_COUNT; unit++)
        if (string_equal(chosen, scales[kind].units[unit]))
            return unit;
    return natural_unit(kind, table->largest[column]);
}

/* nvprof rounds halves upward, but in CSV only for times. */
static double rounded(double value, int decimals)
{
    double scale = pow(10, decimals);
    return floor(value * scale + 0.5) / scale;
}

/* Whether a half is still one after these steps of ten decides nvprof's last digit. */
static figure with_exponent(double value, int decimals)
{
    int exponent = 0;
    for (; value >= 10; exponent++)
        value /= 10;
    for (; value < 1; exponent--)
        value *= 10;
    figure shown;
    FORMAT(shown.text, "%.*e", decimals, rounded(value, decimals) * pow(10, exponent));
    return shown;
}

/* As many digits as fit in `room`; a wider column goes further before it takes an exponent. */
static figure fit(double value, int width, int room)
{
    double limit = pow(10, (width - 2) / 2.0);
    if (value >= limit || (value > 0 && value < 0.01))
        return with_exponent(value, room > 6 ? room - 6 : 0);
    figure shown;
    for (int decimals = 6; decimals >= 0; decimals--) {
        FORMAT(shown.text, "%.*f", decimals, rounded(value, decimals));
        if ((int)strlen(shown.text) <= room)
            break;
    }
    return shown;
}

static figure format_quantity(const sheet *table, size_t column, double value)
{
    cell_kind kind = table->columns[column].kind;
    int width = table->columns[column].width;
    int own_unit = natural_unit(kind, value);
    int unit = sheet_has_units_row(table) ? column_unit(table, column) : own_unit;
    const char *suffix = sheet_has_units_row(table) ? "" : scales[kind].units[unit];
    value *= scales[kind].inverse[unit];
    figure shown;
    if (unit == 0 && own_unit == 0 && kind != CELL_RATE)
        FORMAT(shown.text, "%.0f%s", value, suffix);
    else if (sheet_is_csv(table))
        FORMAT(shown.text, "%f", kind == CELL_TIME ? rounded(value, 6) : value);
    else
        FORMAT(shown.text, "%s%s", fit(value, width, width - (int)strlen(suffix)).text, suffix);
    return shown;
}

static figure format_number(const sheet *table, size_t column, double value)
{
    figure shown;
    if (table->columns[column].kind == CELL_COUNT)
        FORMAT(shown.text, "%.0f", value);
    else if (table->columns[column].kind != CELL_PERCENT)
        return format_quantity(table, column, value);
    else if (sheet_is_csv(table))
        FORMAT(shown.text, "%f", value);
    else
        FORMAT(shown.text, "%.2f%s", value, sheet_has_units_row(table) ? "" : "%");
    return shown;
}

static bool is_shown(const sheet *table, size_t column)
{
    const sheet_column *format = &table->columns[column];
    return !table->is_hidden[column] &&
           (sheet_is_csv(table) ? format->csv_heading : format->heading);
}

static void put(sheet *table, size_t column, const char *string, bool is_text)
{
    text *line = &table->line;
    if (sheet_is_csv(table)) {
        text_add(line, column > 0 ? "," : "");
        if (is_text)
            report_add_csv_cell(line, string, true);
        else
            text_add(line, string);
        return;
    }
    int padding = table->columns[column].width - (int)strlen(string);
    text_printf(line, "%*s", (column > 0 ? GAP : 0) + (padding > 0 ? padding : 0), "");
    report_add_escaped_line(line, string);
}

static void end_line(sheet *table, bool is_trimmed)
{
    size_t size = table->line.size;
    while (is_trimmed && size > 0 && table->line.data[size - 1] == ' ')
        size--;
    fprintf(table->report->file, "%.*s\n", (int)size, text_string(&table->line));
    text_clear(&table->line);
}

void sheet_add(sheet *table, const cell *cells)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->has_begun)
            table->largest[i] = fmax(table->largest[i], cells[i].number);
        else if (!is_shown(table, i))
            continue;
        else if (!cells[i].is_used)
            put(table, i, sheet_is_csv(table) ? "" : "-", false);
        else if (cells[i].text)
            put(table, i, cells[i].text, true);
        else
            put(table, i, format_number(table, i, cells[i].number).text, false);
    }
    if (table->has_begun)
        end_line(table, false);
}

void sheet_begin(sheet *table)
{
    table->has_begun = true;
    for (size_t i = 0; i < table->column_count; i++)
        if (is_shown(table, i))
            put(table, i,
                sheet_is_csv(table) ? table->columns[i].csv_heading : table->columns[i].heading,
                true);
    end_line(table, false);
    if (!sheet_has_units_row(table))
        return;
    for (size_t i = 0; i < table->column_count; i++) {
        cell_kind kind = table->columns[i].kind;
        const char *unit = kind >= CELL_TIME      ? scales[kind].units[column_unit(table, i)]
                           : kind == CELL_PERCENT ? "%"
                                                  : "";
        if (is_shown(table, i))
            put(table, i, unit, false);
    }
    end_line(table, true);
}

void sheet_end(sheet *table)
{
    text_free(&table->line);
}

void nvprof_banner(const nvprof_report *report, const char *format, ...)
{
    text banner = {0};
    text escaped = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&banner, format, arguments);
    va_end(arguments);
    report_add_escaped(&escaped, text_string(&banner));
    fprintf(report->file, "%s%s\n", report->prefix, text_string(&escaped));
    text_free(&banner);
    text_free(&escaped);
}
