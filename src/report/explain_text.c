/* The screen of `explain`. */
#include "job/import/compiled.h"
#include "report/screen.h"

#include <math.h>

enum { PROBLEM_COLUMN = 11, CHANGE_COLUMN = 62 };

static const double noticeable_gain = 1.04;

static void write_tier_heading(page *sheet, const char *title, const json_t *tier)
{
    page_print(sheet, STYLE_BOLD, "  %s", title);
    page_tab(sheet, CHANGE_COLUMN);
    page_print(sheet, STYLE_GOOD, "%s faster", units_ratio(result_figure_at(tier, "speedup")).text);
    page_print(sheet, STYLE_PLAIN, ", %s\n",
               units_fine_time(result_figure_at(tier, "median_ns")).text);
}

static void write_fix(page *sheet, const json_t *fix, bool has_company)
{
    page_print(sheet, STYLE_PLAIN, "    %s",
               result_at(fix, "gain") ? units_ratio(result_figure_at(fix, "gain")).text : "");
    page_tab(sheet, PROBLEM_COLUMN);
    page_print(sheet, STYLE_PLAIN, "%s", result_string_at(fix, "problem"));
    if (sheet->column + 2 > CHANGE_COLUMN)
        page_print(sheet, STYLE_PLAIN, "\n");
    page_tab(sheet, CHANGE_COLUMN);
    page_print(sheet, STYLE_PLAIN, "%s", result_string_at(fix, "change"));
    if (has_company && result_figure_at(fix, "gain_alone") < noticeable_gain)
        page_print(sheet, STYLE_DIM, " (no gain alone)");
    page_print(sheet, STYLE_PLAIN, "\n");
}

static void write_error(page *sheet, const json_t *error)
{
    page_tab(sheet, PROBLEM_COLUMN);
    page_print(sheet, STYLE_DIM, "%s: %s identical, median error %.1g, largest %.2g",
               result_string_at(error, "name"),
               units_share(result_figure_at(error, "identical_share")).text,
               result_figure_at(error, "median_relative_error"),
               result_figure_at(error, "largest_error"));
    if (result_figure_at(error, "infinite_errors") > 0)
        page_print(sheet, STYLE_DIM, ", and %.0f infinite on one side",
                   result_figure_at(error, "infinite_errors"));
    page_print(sheet, STYLE_PLAIN, "\n");
}

static void write_tiers(page *sheet, const json_t *result)
{
    const json_t *fixes = result_at(result, "identical.fixes");
    if (json_array_size(fixes) > 0)
        write_tier_heading(sheet, "Same output, byte for byte", result_at(result, "identical"));
    for (size_t i = 0; i < json_array_size(fixes); i++)
        write_fix(sheet, json_array_get(fixes, i), false);
    if (json_equal(result_at(result, "identical"), result_at(result, "fastest")))
        return;

    write_tier_heading(sheet, "Different rounding", result_at(result, "fastest"));
    fixes = result_at(result, "fastest.fixes");
    for (size_t i = 0; i < json_array_size(fixes); i++)
        if (!json_is_true(result_at(json_array_get(fixes, i), "keeps_bytes")))
            write_fix(sheet, json_array_get(fixes, i), true);
    const json_t *errors = result_at(result, "fastest.errors");
    for (size_t i = 0; i < json_array_size(errors); i++)
        write_error(sheet, json_array_get(errors, i));
}

static void write_nothing_offered(page *sheet, const json_t *result)
{
    const json_t *rates = result_at(result, "rates");
    double memory_share =
        result_figure_at(rates, "bytes_per_s") / result_figure_at(rates, "ceiling_bytes_per_s");
    double arithmetic_share =
        result_figure_at(rates, "flops_per_s") / result_figure_at(rates, "ceiling_flops_per_s");
    if (json_is_true(result_at(result, "at_ceiling")))
        page_print(sheet, STYLE_GOOD,
                   "  It runs at %s of this GPU's %s ceiling, so there is nothing to fix.\n",
                   units_share(fmax(memory_share, arithmetic_share)).text,
                   arithmetic_share > memory_share ? "arithmetic" : "memory");
    else if (result_figure_at(result, "combinations_tried") <= 1)
        page_print(sheet, STYLE_PLAIN, "  No fix applies to it.\n");
    else
        page_print(sheet, STYLE_PLAIN,
                   "  None of %.0f combinations of fixes made it faster and kept its output.\n",
                   result_figure_at(result, "combinations_tried") - 1);
}

static void write_open_findings(page *sheet, const json_t *result, const char *title)
{
    const json_t *findings = result_at(result, "findings");
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *found = json_array_get(findings, i);
        if (result_at(found, "fix"))
            continue;
        page_print(sheet, STYLE_BOLD, "%s", title);
        title = "";
        page_tab(sheet, 4);
        page_print(sheet, STYLE_DIM, "%s", result_string_at(found, "rule"));
        page_tab(sheet, 22);
        if (json_object_get(found, "array") && result_at(found, "line"))
            page_print(sheet, STYLE_PLAIN, "line %.0f: ", result_figure_at(found, "line"));
        page_paragraph(sheet, STYLE_PLAIN, result_string_at(found, "message"));
    }
}

static void write_copies(page *sheet, const json_t *copies)
{
    if (!copies)
        return;
    page_print(sheet, STYLE_PLAIN, "\n");
    page_label(sheet, "copies");
    page_print(sheet, STYLE_PLAIN, "%s, or %s from pinned memory, which takes %s to pin once\n",
               units_time(result_figure_at(copies, "pageable_ns")).text,
               units_time(result_figure_at(copies, "pinned_ns")).text,
               units_time(result_figure_at(copies, "pinning_ns")).text);
}

static void write_patch(page *sheet, const json_t *result)
{
    if (!result_at(result, "patch"))
        return;
    page_print(sheet, STYLE_PLAIN, "\n");
    page_label(sheet, "patch");
    if (json_is_true(result_at(result, "patch.empty"))) {
        page_print(sheet, STYLE_PLAIN, "%s is empty\n", result_string_at(result, "patch.file"));
        return;
    }
    page_print(
        sheet, STYLE_PLAIN, "%s\n",
        result_string_at(result, result_at(result, "patch.apply") ? "patch.apply" : "patch.file"));
    if (!result_at(result, "patch.command"))
        return;
    page_label(sheet, "");
    page_print(sheet, STYLE_PLAIN, "%s\n", result_string_at(result, "patch.command"));
}

static void write_measured(page *sheet, const json_t *result)
{
    page_time(sheet, result_at(result, "time"));
    page_print(sheet, STYLE_PLAIN, "\n");
    if (json_array_size(result_at(result, "fastest.fixes")) == 0) {
        write_nothing_offered(sheet, result);
    } else {
        write_tiers(sheet, result);
        page_print(sheet, STYLE_DIM, "\n  A fix's figure is what is lost without it.\n");
    }
    const char *file = result_string_at(result, "file");
    write_open_findings(sheet, result,
                        !*file || path_is_compiled(file)
                            ? "\n  Also found, not measured\n"
                            : "\n  Also found, with no fix that helped\n");
    write_copies(sheet, result_at(result, "copies"));
    write_patch(sheet, result);
}

static void write_outcome(page *sheet, const json_t *result)
{
    if (json_is_true(result_at(result, "measured"))) {
        write_measured(sheet, result);
        return;
    }
    write_open_findings(sheet, result, "\n  Findings, not measured\n");
    page_print(sheet, STYLE_PLAIN, "\n  %s\n",
               result_has_failed(result) ? "No fix was tried, since the kernel is wrong as given."
               : json_array_size(result_at(result, "findings"))
                   ? "It takes a GPU to measure what their fixes gain."
                   : "No findings. Fixes were not measured: that takes a GPU.");
}

void page_explain(page *sheet, const json_t *result)
{
    page_heading(sheet, result);
    page_job(sheet, result);
    if (result_at(result, "check"))
        page_check(sheet, result);
    write_outcome(sheet, result);
}

void page_explained_kernel(page *sheet, const json_t *entry)
{
    page_print(sheet, STYLE_BOLD, "\n%s",
               result_string_at(entry, sheet->is_full ? "kernel" : "short_name"));
    if (result_at(entry, "refused")) {
        page_print(sheet, STYLE_WARN, " is not explained\n");
        page_label(sheet, "because");
        page_paragraph(sheet, STYLE_PLAIN, result_string_at(entry, "refused"));
        return;
    }
    page_print(sheet, STYLE_PLAIN, ", replayed from %s with the program's data and result\n\n",
               result_at(entry, "file") ? result_string_at(entry, "file") : "its machine code");
    page_launch(sheet, result_at(entry, "launch"));
    write_outcome(sheet, entry);
    page_notes(sheet, entry);
}
