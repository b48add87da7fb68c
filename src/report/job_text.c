/* The lines that several screens share: the job, its check and its time. */
#include "report/screen.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LIST = 48 };

void page_datum(page *sheet, const char *type_name, const json_t *datum)
{
    char shown[ELEMENT_TEXT_BYTES];
    if (json_is_real(datum))
        element_format(element_type_named(type_name), json_real_value(datum), shown);
    else
        FORMAT(shown, "%lld", (long long)json_integer_value(datum));
    page_print(sheet, STYLE_PLAIN, "%s", json_is_string(datum) ? json_string_value(datum) : shown);
}

void page_launch(page *sheet, const json_t *launch)
{
    quantity grid = page_extents(result_at(launch, "grid"));
    quantity block = page_extents(result_at(launch, "block"));
    page_label(sheet, "launch");
    page_print(sheet, STYLE_PLAIN, "%s block%s of %s thread%s", grid.text,
               string_equal(grid.text, "1") ? "" : "s", block.text,
               string_equal(block.text, "1") ? "" : "s");
    if (result_figure_at(launch, "shared_bytes") > 0)
        page_print(sheet, STYLE_PLAIN, ", %s of dynamic shared memory",
                   units_bytes(result_figure_at(launch, "shared_bytes")).text);
    bool guessed_grid = json_is_true(result_at(launch, "grid_guessed"));
    bool guessed_block = json_is_true(result_at(launch, "block_guessed"));
    if (guessed_grid || guessed_block)
        page_print(sheet, STYLE_DIM, "  (%sguessed)",
                   guessed_grid == guessed_block ? ""
                   : guessed_grid                ? "grid "
                                                 : "block ");
    page_print(sheet, STYLE_PLAIN, "\n");
}

void page_arguments(page *sheet, const json_t *arguments)
{
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const json_t *argument = json_array_get(arguments, i);
        const char *type_name = result_string_at(argument, "type");
        const char *words = result_string_at(argument, "value");
        page_label(sheet, i == 0 ? "arguments" : "");
        page_print(sheet, STYLE_PLAIN, "%s = ", result_string_at(argument, "name"));
        const char *cut = strlen(words) > LONGEST_LIST ? strchr(words + LONGEST_LIST, ',') : NULL;
        if (cut)
            page_print(sheet, STYLE_PLAIN, "%.*s,...", (int)(cut - words), words);
        else
            page_datum(sheet, type_name, result_at(argument, "value"));
        if (result_at(argument, "count"))
            page_print(sheet, STYLE_DIM, ", %s[%.0f]", type_name,
                       result_figure_at(argument, "count"));
        if (result_at(argument, "rows"))
            page_print(sheet, STYLE_DIM, ", %s",
                       units_table((size_t)result_integer_at(argument, "rows"),
                                   (size_t)result_integer_at(argument, "columns"))
                           .text);
        if (json_is_true(result_at(argument, "guessed")))
            page_print(sheet, STYLE_DIM, "  (guessed)");
        if (result_at(argument, "count_from"))
            page_print(sheet, STYLE_DIM, "  (the kernel reaches %s)",
                       result_string_at(argument, "count_from"));
        page_print(sheet, STYLE_PLAIN, "\n");
    }
}

static void write_iterations(page *sheet, const json_t *result)
{
    if (!(result_figure_at(result, "iterations") > 1))
        return;
    page_label(sheet, "iterations");
    page_print(sheet, STYLE_PLAIN, "%.0f", result_figure_at(result, "iterations"));
    const json_t *swaps = result_at(result, "swaps");
    for (size_t i = 0; i < json_array_size(swaps); i++) {
        const json_t *pair = json_array_get(swaps, i);
        page_print(sheet, STYLE_PLAIN, ", %s %s with %s", i ? "then" : "swapping",
                   json_string_value(json_array_get(pair, 0)),
                   json_string_value(json_array_get(pair, 1)));
    }
    page_print(sheet, STYLE_PLAIN, "\n");
}

void page_job(page *sheet, const json_t *result)
{
    page_launch(sheet, result_at(result, "launch"));
    page_arguments(sheet, result_at(result, "arguments"));
    const json_t *later = result_at(result, "then");
    for (size_t i = 0; i < json_array_size(later); i++) {
        const json_t *each = json_array_get(later, i);
        page_label(sheet, "then");
        page_print(sheet, STYLE_BOLD, "%s\n", result_string_at(each, "kernel"));
        page_launch(sheet, result_at(each, "launch"));
        page_arguments(sheet, result_at(each, "arguments"));
    }
    write_iterations(sheet, result);
}

static void write_basis(page *sheet, const json_t *result)
{
    const char *against = result_string_at(result, "check.against");
    if (string_equal(against, "reference"))
        page_print(sheet, STYLE_PLAIN, " against %s()\n",
                   result_string_at(result, "check.reference"));
    else if (string_equal(against, "expect"))
        page_print(sheet, STYLE_PLAIN, " against the expected values\n");
    if (!string_equal(against, "cpu"))
        return;
    double checked = result_figure_at(result, "check.blocks_checked");
    double blocks = result_figure_at(result, "check.blocks");
    page_print(sheet, STYLE_PLAIN, " against the same source on the CPU");
    if (checked < blocks)
        page_print(sheet, STYLE_PLAIN, ", in a sample of %.0f of %.0f blocks", checked, blocks);
    page_print(sheet, STYLE_PLAIN, "\n");
    if (!result_has_mismatch(result)) {
        page_label(sheet, "");
        page_paragraph(sheet, STYLE_DIM,
                       "evidence against races and undefined behaviour, not of a right algorithm");
    }
}

void page_check(page *sheet, const json_t *result)
{
    const char *verdict = result_string_at(result, "check.verdict");
    page_label(sheet, "check");
    if (string_equal(verdict, "unchecked")) {
        page_print(sheet, STYLE_WARN, "unchecked: ");
        page_paragraph(sheet, STYLE_PLAIN, result_string_at(result, "check.reason"));
        return;
    }
    page_print(sheet, string_equal(verdict, "mismatch") ? STYLE_BAD : STYLE_GOOD, "%s", verdict);
    write_basis(sheet, result);
    if (result_at(result, "check.wide_values") && !result_has_mismatch(result)) {
        text also = {0};
        text_printf(&also, "also with %s", result_string_at(result, "check.wide_values"));
        page_label(sheet, "");
        page_paragraph(sheet, STYLE_DIM, text_string(&also));
        text_free(&also);
    }
    const json_t *outputs = result_at(result, "check.outputs");
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const char *message = result_string_at(json_array_get(outputs, i), "message");
        if (*message) {
            page_label(sheet, "");
            page_paragraph(sheet, STYLE_PLAIN, message);
        }
    }
}

const char *page_clock_name(const char *clock)
{
    return string_equal(clock, "cupti")  ? "CUPTI"
           : string_equal(clock, "host") ? "host clock"
                                         : clock;
}

void page_time(page *sheet, const json_t *time)
{
    double count = result_figure_at(time, "samples");
    page_label(sheet, "time");
    if (count == 0) {
        page_print(sheet, STYLE_PLAIN, "not measured\n");
        return;
    }
    page_print(sheet, STYLE_BOLD, "%s", units_fine_time(result_figure_at(time, "median_ns")).text);
    if (count > 1)
        page_print(sheet, STYLE_PLAIN, " median, %s to %s (%.0f%% interval)",
                   units_fine_time(result_figure_at(time, "low_ns")).text,
                   units_fine_time(result_figure_at(time, "high_ns")).text,
                   fmin(floor(100 * result_figure_at(time, "confidence")), 95));
    page_print(sheet, STYLE_PLAIN, "\n");
    page_label(sheet, "");
    page_print(sheet, STYLE_DIM, "%.0f sample%s, %s, %s cache", count, count > 1 ? "s" : "",
               page_clock_name(result_string_at(time, "clock")), result_string_at(time, "cache"));
    if (result_at(time, "sm_clock_mhz"))
        page_print(sheet, STYLE_DIM, ", GPU at %.0f MHz", result_figure_at(time, "sm_clock_mhz"));
    page_print(sheet, STYLE_PLAIN, "\n");
}
