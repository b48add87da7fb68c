/* The lines that several screens share: the job, its verdict, its time and its findings. */
#include "report/text/parts.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LIST = 48 };

void screen_findings(screen *view, const json_t *result)
{
    bool has_advice = false;
    FOR_EACH_AT (found, result, "findings") {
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
    if (has_advice)
        screen_labelled_paragraph(view, "", STYLE_DIM,
                                  "`warpwatch explain` measures what fixes would gain");
}

void screen_notes(screen *view, const json_t *result)
{
    FOR_EACH_AT (note, result, "notes") {
        screen_print(view, STYLE_PLAIN, "%s", i == 0 ? "\n" : "");
        screen_labelled_paragraph(view, "note", STYLE_PLAIN, json_string_value(note));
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

void screen_datum(screen *view, const char *type_name, const json_t *datum)
{
    char shown[ELEMENT_TEXT_BYTES];
    if (json_is_real(datum))
        element_format(element_type_named(type_name), json_real_value(datum), shown);
    else
        FORMAT(shown, "%lld", (long long)json_integer_value(datum));
    screen_print(view, STYLE_PLAIN, "%s", json_is_string(datum) ? json_string_value(datum) : shown);
}

void screen_launch(screen *view, const json_t *launch)
{
    quantity grid = screen_extents(result_at(launch, "grid"));
    quantity block = screen_extents(result_at(launch, "block"));
    SCREEN_LINE(view, "launch", STYLE_PLAIN, "%s block%s of %s thread%s", grid.text,
                string_equal(grid.text, "1") ? "" : "s", block.text,
                string_equal(block.text, "1") ? "" : "s");
    if (result_figure_at(launch, "shared_bytes") > 0)
        screen_print(view, STYLE_PLAIN, ", %s of dynamic shared memory",
                     SHOWN(bytes, launch, "shared_bytes"));
    bool guessed_grid = json_is_true(result_at(launch, "grid_guessed"));
    bool guessed_block = json_is_true(result_at(launch, "block_guessed"));
    if (guessed_grid || guessed_block)
        screen_print(view, STYLE_DIM, "  (%sguessed)",
                     guessed_grid == guessed_block ? ""
                     : guessed_grid                ? "grid "
                                                   : "block ");
    screen_print(view, STYLE_PLAIN, "\n");
}

void screen_arguments(screen *view, const json_t *launched)
{
    FOR_EACH_AT (argument, launched, "arguments") {
        const char *type_name = result_string_at(argument, "type");
        const char *words = result_string_at(argument, "value");
        SCREEN_LINE(view, i == 0 ? "arguments" : "", STYLE_PLAIN,
                    "%s = ", result_string_at(argument, "name"));
        const char *cut = strlen(words) > LONGEST_LIST ? strchr(words + LONGEST_LIST, ',') : NULL;
        if (result_at(argument, "unwritten"))
            screen_print(view, STYLE_PLAIN, "%.*s", (int)strcspn(words, "@"), words);
        else if (cut)
            screen_print(view, STYLE_PLAIN, "%.*s,...", (int)(cut - words), words);
        else
            screen_datum(view, type_name, result_at(argument, "value"));
        if (result_at(argument, "count"))
            screen_print(view, STYLE_DIM, ", %s[%.0f]", type_name,
                         result_figure_at(argument, "count"));
        if (result_at(argument, "rows"))
            screen_print(view, STYLE_DIM, ", %s",
                         units_table((size_t)result_integer_at(argument, "rows"),
                                     (size_t)result_integer_at(argument, "columns"))
                             .text);
        if (json_is_true(result_at(argument, "guessed")))
            screen_print(view, STYLE_DIM, "  (guessed)");
        if (result_at(argument, "unwritten"))
            screen_print(view, STYLE_DIM, "  (main() left it unwritten)");
        if (result_at(argument, "count_from"))
            screen_print(view, STYLE_DIM, "  (the kernel reaches %s)",
                         result_string_at(argument, "count_from"));
        screen_print(view, STYLE_PLAIN, "\n");
    }
}

static void write_iterations(screen *view, const json_t *result)
{
    if (!(result_figure_at(result, "iterations") > 1))
        return;
    SCREEN_LINE(view, "iterations", STYLE_PLAIN, "%.0f", result_figure_at(result, "iterations"));
    FOR_EACH_AT (pair, result, "swaps") {
        screen_print(view, STYLE_PLAIN, ", %s %s with %s", i ? "then" : "swapping",
                     json_string_value(json_array_get(pair, 0)),
                     json_string_value(json_array_get(pair, 1)));
    }
    screen_print(view, STYLE_PLAIN, "\n");
}

void screen_origin(screen *view, const json_t *result, const char *kernel_name)
{
    if (!result_at(result, "main"))
        return;
    SCREEN_LINE(view, "from", STYLE_PLAIN, "main()");
    if (kernel_name || result_at(result, "main.line"))
        screen_print(view, STYLE_PLAIN, ", the launch%s%s", kernel_name ? " of " : "",
                     kernel_name ? kernel_name : "");
    if (result_at(result, "main.line"))
        screen_print(view, STYLE_PLAIN, " at %s:%.0f", result_string_at(result, "main.file"),
                     result_figure_at(result, "main.line"));
    if (json_is_true(result_at(result, "main.cached")))
        screen_print(view, STYLE_DIM, "  (remembered; main() was not run again)");
    screen_print(view, STYLE_PLAIN, "\n");
    text others = {0};
    double chosen_share = 0;
    FOR_EACH_AT (kernel, result, "main.kernels") {
        if (json_is_true(result_at(kernel, "chosen")))
            chosen_share = result_figure_at(kernel, "work_share");
        else
            text_printf(&others, "%s%s (%s)", others.size ? ", " : "",
                        result_string_at(kernel, "name"), SHOWN(share, kernel, "work_share"));
    }
    if (others.size > 0) {
        text_printf(&others, "; this one does %s of the work, and -k chooses another",
                    units_share(chosen_share).text);
        screen_labelled_paragraph(view, "others", STYLE_PLAIN, text_string(&others));
    }
    text_free(&others);
}

void screen_job(screen *view, const json_t *result)
{
    screen_origin(view, result, NULL);
    screen_launch(view, result_at(result, "launch"));
    screen_arguments(view, result);
    FOR_EACH_AT (each, result, "then") {
        SCREEN_LINE(view, "then", STYLE_BOLD, "%s\n", result_string_at(each, "kernel"));
        screen_launch(view, result_at(each, "launch"));
        screen_arguments(view, each);
    }
    write_iterations(view, result);
}

bool shows_mismatch(const json_t *result)
{
    return string_equal(result_string_at(result, "check.verdict"), "mismatch");
}

size_t count_errors(const json_t *result)
{
    size_t count = 0;
    FOR_EACH_AT (found, result, "findings")
        count += string_equal(result_string_at(found, "severity"), "error");
    return count;
}

static void write_basis(screen *view, const json_t *result)
{
    const char *against = result_string_at(result, "check.against");
    if (string_equal(against, "reference"))
        screen_print(view, STYLE_PLAIN, " against %s()\n",
                     result_string_at(result, "check.reference"));
    else if (string_equal(against, "expect"))
        screen_print(view, STYLE_PLAIN, " against the expected values\n");
    if (!string_equal(against, "cpu"))
        return;
    double checked = result_figure_at(result, "check.blocks_checked");
    double blocks = result_figure_at(result, "check.blocks");
    screen_print(view, STYLE_PLAIN, " against the same source on the CPU");
    if (checked < blocks)
        screen_print(view, STYLE_PLAIN, ", in a sample of %.0f of %.0f blocks", checked, blocks);
    screen_print(view, STYLE_PLAIN, "\n");
    if (!shows_mismatch(result))
        screen_labelled_paragraph(
            view, "", STYLE_DIM,
            "evidence against races and undefined behaviour, not of a right algorithm");
}

void screen_check(screen *view, const json_t *result)
{
    const char *verdict = result_string_at(result, "check.verdict");
    screen_label(view, "check");
    if (string_equal(verdict, "unchecked")) {
        screen_print(view, STYLE_WARN, "unchecked: ");
        screen_paragraph(view, STYLE_PLAIN, result_string_at(result, "check.reason"));
        return;
    }
    screen_print(view, string_equal(verdict, "mismatch") ? STYLE_BAD : STYLE_GOOD, "%s", verdict);
    write_basis(view, result);
    if (result_at(result, "check.wide_values") && !shows_mismatch(result)) {
        text also = {0};
        text_printf(&also, "also with %s", result_string_at(result, "check.wide_values"));
        screen_labelled_paragraph(view, "", STYLE_DIM, text_string(&also));
        text_free(&also);
    }
    FOR_EACH_AT (output, result, "check.outputs") {
        const char *message = result_string_at(output, "message");
        if (*message)
            screen_labelled_paragraph(view, "", STYLE_PLAIN, message);
    }
}

const char *screen_clock_name(const char *clock)
{
    return string_equal(clock, "cupti")  ? "CUPTI"
           : string_equal(clock, "host") ? "host clock"
                                         : clock;
}

void screen_time(screen *view, const json_t *time)
{
    double count = result_figure_at(time, "samples");
    screen_label(view, "time");
    if (count == 0) {
        screen_print(view, STYLE_PLAIN, "not measured\n");
        return;
    }
    screen_print(view, STYLE_BOLD, "%s", SHOWN(fine_time, time, "median_ns"));
    if (count > 1)
        screen_print(view, STYLE_PLAIN, " median, %s to %s (%.0f%% interval)",
                     SHOWN(fine_time, time, "low_ns"), SHOWN(fine_time, time, "high_ns"),
                     fmin(floor(100 * result_figure_at(time, "confidence")), 95));
    screen_print(view, STYLE_PLAIN, "\n");
    SCREEN_LINE(view, "", STYLE_DIM, "%.0f sample%s, %s, %s cache", count, count > 1 ? "s" : "",
                screen_clock_name(result_string_at(time, "clock")),
                result_string_at(time, "cache"));
    if (result_at(time, "sm_clock_mhz"))
        screen_print(view, STYLE_DIM, ", GPU at %.0f MHz", result_figure_at(time, "sm_clock_mhz"));
    screen_print(view, STYLE_PLAIN, "\n");
}
