/* Laying out a screen of labelled lines. */
#include "report/text/screen.h"

#include <string.h>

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

void screen_findings(screen *view, const json_t *result)
{
    const json_t *findings = result_at(result, "findings");
    bool has_advice = false;
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        const char *severity = result_string_at(found, "severity");
        screen_print(view, STYLE_PLAIN, "%s  ", i == 0 ? "\n" : "");
        screen_print(view, string_equal(severity, "error") ? STYLE_BAD : STYLE_WARN, "%s",
                     severity);
        screen_tab(view, SCREEN_INDENT);
        if (result_at(found, "line") && !string_starts(result_string_at(found, "message"), "line "))
            screen_print(view, STYLE_BOLD, "%s:%.0f: ", result_string_at(found, "file"),
                         result_figure_at(found, "line"));
        screen_paragraph(view, STYLE_PLAIN, result_string_at(found, "message"));
        has_advice |= string_equal(severity, "advice");
    }
    if (has_advice) {
        screen_label(view, "");
        screen_paragraph(view, STYLE_DIM, "`warpwatch explain` measures what fixes would gain");
    }
}

void screen_notes(screen *view, const json_t *result)
{
    const json_t *notes = result_at(result, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        screen_print(view, STYLE_PLAIN, "%s", i == 0 ? "\n" : "");
        screen_label(view, "note");
        screen_paragraph(view, STYLE_PLAIN, json_string_value(json_array_get(notes, i)));
    }
}

void screen_heading(screen *view, const json_t *result)
{
    screen_print(view, STYLE_BOLD, "%s", result_string_at(result, "kernel"));
    screen_print(view, STYLE_PLAIN, " in %s, on %s", result_string_at(result, "file"),
                 result_string_at(result, "device.name"));
    if (string_equal(result_string_at(result, "device.kind"), "cpu"))
        screen_print(view, STYLE_PLAIN, " (the CPU, %.0f threads)",
                     result_figure_at(result, "device.multiprocessors"));
    screen_print(view, STYLE_PLAIN, "\n\n");
}

quantity screen_extents(const json_t *extents)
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
        void (*write)(screen *view, const json_t *result);
    } views[] = {{"run", screen_run},
                 {"check", screen_check_result},
                 {"explain", screen_explain},
                 {"tune", screen_tune},
                 {"compare", screen_compare},
                 {"profile", screen_profile},
                 {"devices", screen_devices},
                 {"list", screen_kernel_list},
                 {"compile-only", screen_builds}};
    screen view = {output, has_colour, is_full, 0};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        if (string_equal(views[i].kind, report_view_name(result)))
            views[i].write(&view, result);
    screen_notes(&view, result);
}
