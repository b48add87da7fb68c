/* The screen of `check`. */
#include "report/text/parts.h"

static void write_coverage(screen *view, const json_t *coverage)
{
    double checked = result_figure_at(coverage, "blocks_checked");
    double blocks = result_figure_at(coverage, "blocks");
    double begun = result_figure_at(coverage, "launches_begun");
    double launches = result_figure_at(coverage, "launches");
    screen_label(view, "checked");
    if (checked == blocks) {
        screen_print(view, STYLE_PLAIN, "every access of %.0f block%s\n", blocks,
                     blocks == 1 ? "" : "s");
        return;
    }
    screen_print(view, STYLE_WARN, "%.0f of %.0f blocks", checked, blocks);
    if (begun < launches)
        screen_print(view, STYLE_WARN, ", in %.0f of %.0f launches", begun, launches);
    screen_print(view, STYLE_PLAIN, "; --max-time or a smaller -n gives more\n");
}

static void write_unseen(screen *view, const json_t *result)
{
    screen_label(view, "not seen");
    FOR_EACH_AT (unseen, result, "coverage.unseen")
        screen_print(view, STYLE_PLAIN, "%s%s", i > 0 ? "; " : "", json_string_value(unseen));
    screen_print(view, STYLE_PLAIN, "\n");
}

static void write_check(screen *view, const json_t *result)
{
    screen_heading(view, result);
    screen_job(view, result);
    if (result_at(result, "coverage"))
        write_coverage(view, result_at(result, "coverage"));
    size_t bugs = count_errors(result);
    screen_label(view, "verdict");
    if (bugs > 0)
        screen_print(view, STYLE_BAD, "%zu bug%s\n", bugs, bugs == 1 ? "" : "s");
    else
        screen_print(view, STYLE_GOOD, "no bug found, with these inputs and this launch\n");
    if (bugs == 0 && result_at(result, "coverage.unseen"))
        write_unseen(view, result);
    screen_findings(view, result);
}

const result_screen check_screen = {"check", write_check};
