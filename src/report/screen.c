/* Laying out a screen of labelled lines. */
#include "report/screen.h"

#include <string.h>

void page_print(page *sheet, style look, const char *format, ...)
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

    bool is_styled = sheet->has_colour && codes[look];
    if (is_styled)
        text_printf(sheet->output, "\033[%sm", codes[look]);
    report_add_inert(sheet->output, text_string(&formatted));
    if (is_styled)
        text_add(sheet->output, "\033[0m");
    for (size_t i = 0; i < formatted.size; i++) {
        bool starts_character = (formatted.data[i] & 0xc0) != 0x80;
        sheet->column = formatted.data[i] == '\n' ? 0 : sheet->column + starts_character;
    }
    text_free(&formatted);
}

void page_tab(page *sheet, size_t column)
{
    page_print(sheet, STYLE_PLAIN, "%*s",
               column > sheet->column ? (int)(column - sheet->column) : 1, "");
}

void page_label(page *sheet, const char *label)
{
    page_print(sheet, STYLE_DIM, "  %s", label);
    page_tab(sheet, PAGE_INDENT);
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

void page_paragraph(page *sheet, style look, const char *prose)
{
    for (;;) {
        size_t length =
            fitting_length(prose, sheet->column < PAGE_WIDTH ? PAGE_WIDTH - sheet->column : 0);
        page_print(sheet, look, "%.*s", (int)length, prose);
        page_print(sheet, STYLE_PLAIN, "\n");
        if (prose[length] == '\0')
            return;
        prose += length + 1;
        page_tab(sheet, PAGE_INDENT);
    }
}

void page_findings(page *sheet, const json_t *result)
{
    const json_t *findings = result_at(result, "findings");
    bool has_advice = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        const char *severity = result_string_at(found, "severity");
        page_print(sheet, STYLE_PLAIN, "%s  ", i == 0 ? "\n" : "");
        page_print(sheet, string_equal(severity, "error") ? STYLE_BAD : STYLE_WARN, "%s", severity);
        page_tab(sheet, PAGE_INDENT);
        if (result_at(found, "line") && !string_starts(result_string_at(found, "message"), "line "))
            page_print(sheet, STYLE_BOLD, "%s:%.0f: ", result_string_at(found, "file"),
                       result_figure_at(found, "line"));
        page_paragraph(sheet, STYLE_PLAIN, result_string_at(found, "message"));
        has_advice |= string_equal(severity, "advice");
    }
    if (has_advice) {
        page_label(sheet, "");
        page_paragraph(sheet, STYLE_DIM, "`warpwatch explain` measures what fixes would gain");
    }
}

void page_notes(page *sheet, const json_t *result)
{
    const json_t *notes = result_at(result, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        page_print(sheet, STYLE_PLAIN, "%s", i == 0 ? "\n" : "");
        page_label(sheet, "note");
        page_paragraph(sheet, STYLE_PLAIN, json_string_value(json_array_get(notes, i)));
    }
}

void page_heading(page *sheet, const json_t *result)
{
    page_print(sheet, STYLE_BOLD, "%s", result_string_at(result, "kernel"));
    page_print(sheet, STYLE_PLAIN, " in %s, on %s", result_string_at(result, "file"),
               result_string_at(result, "device.name"));
    if (string_equal(result_string_at(result, "device.kind"), "cpu"))
        page_print(sheet, STYLE_PLAIN, " (the CPU, %.0f threads)",
                   result_figure_at(result, "device.multiprocessors"));
    page_print(sheet, STYLE_PLAIN, "\n\n");
}

quantity page_extents(const json_t *extents)
{
    long long values[3];
    for (size_t axis = 0; axis < 3; axis++)
        values[axis] = json_integer_value(json_array_get(extents, axis));
    quantity shown;
    if (values[2] > 1)
        FORMAT(shown.text, "%lld x %lld x %lld", values[0], values[1], values[2]);
    else if (values[1] > 1)
        FORMAT(shown.text, "%lld x %lld", values[0], values[1]);
    else
        FORMAT(shown.text, "%lld", values[0]);
    return shown;
}

const char *report_view_name(const json_t *result)
{
    return result_string_at(result, result_at(result, "mode") ? "mode" : "kind");
}

void report_text(const json_t *result, bool has_colour, bool is_full, text *output)
{
    static const struct {
        const char *kind;
        void (*write)(page *sheet, const json_t *result);
    } views[] = {
        {"run", page_run},         {"check", page_check_result}, {"explain", page_explain},
        {"tune", page_tune},       {"compare", page_compare},    {"profile", page_profile},
        {"devices", page_devices}, {"list", page_kernel_list},   {"compile-only", page_builds}};
    page sheet = {output, has_colour, is_full, 0};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (string_equal(views[i].kind, report_view_name(result)))
            views[i].write(&sheet, result);
    page_notes(&sheet, result);
}
