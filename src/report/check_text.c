/* The screen of `check`. */
#include "report/screen.h"

static void write_coverage(page *sheet, const json_t *coverage)
{
    double checked = result_figure_at(coverage, "blocks_checked");
    double blocks = result_figure_at(coverage, "blocks");
    double begun = result_figure_at(coverage, "launches_begun");
    double launches = result_figure_at(coverage, "launches");
    page_label(sheet, "checked");
    if (checked == blocks) {
        page_print(sheet, STYLE_PLAIN, "every access of %.0f block%s\n", blocks,
                   blocks == 1 ? "" : "s");
        return;
    }
    page_print(sheet, STYLE_WARN, "%.0f of %.0f blocks", checked, blocks);
    if (begun < launches)
        page_print(sheet, STYLE_WARN, ", in %.0f of %.0f launches", begun, launches);
    page_print(sheet, STYLE_PLAIN, "; --max-time or a smaller -n gives more\n");
}

static void write_unseen(page *sheet, const json_t *unseen)
{
    page_label(sheet, "not seen");
    for (size_t i = 0; i < json_array_size(unseen); i++)
        page_print(sheet, STYLE_PLAIN, "%s%s", i > 0 ? "; " : "",
                   json_string_value(json_array_get(unseen, i)));
    page_print(sheet, STYLE_PLAIN, "\n");
}

void page_check_result(page *sheet, const json_t *result)
{
    page_heading(sheet, result);
    page_job(sheet, result);
    if (result_at(result, "coverage"))
        write_coverage(sheet, result_at(result, "coverage"));
    const json_t *findings = result_at(result, "findings");
    size_t bugs = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        bugs += string_equal(result_string_at(json_array_get(findings, i), "severity"), "error");
    page_label(sheet, "verdict");
    if (bugs > 0)
        page_print(sheet, STYLE_BAD, "%zu bug%s\n", bugs, bugs == 1 ? "" : "s");
    else
        page_print(sheet, STYLE_GOOD, "no bug found, with these inputs and this launch\n");
    if (bugs == 0 && result_at(result, "coverage.unseen"))
        write_unseen(sheet, result_at(result, "coverage.unseen"));
    page_findings(sheet, result);
}
