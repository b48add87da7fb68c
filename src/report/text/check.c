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

static void write_program_coverage(screen *view, const json_t *result)
{
    double checked = result_figure_at(result, "coverage.blocks_checked");
    double blocks = result_figure_at(result, "coverage.blocks");
    double launches = result_figure_at(result, "program.launches");
    screen_label(view, "checked");
    if (launches == 0) {
        screen_print(view, STYLE_WARN, "only the host's calls, because no kernel ran\n");
        return;
    }
    if (checked == blocks)
        screen_print(view, STYLE_PLAIN, "every access of %.0f block%s", blocks,
                     blocks == 1 ? "" : "s");
    else
        screen_print(view, STYLE_WARN, "%.0f of %.0f blocks", checked, blocks);
    bool was_cut_short = checked < blocks && result_integer_at(result, "program.exit_status") == 0;
    FOR_EACH_AT (found, result, "findings")
        was_cut_short &= !string_equal(result_string_at(found, "rule"), "failed-call");
    screen_print(view, STYLE_PLAIN, ", in %.0f launch%s%s\n", launches, launches == 1 ? "" : "es",
                 was_cut_short && count_errors(result) == 0 ? "; --max-time gives more" : "");
}

static void write_verdict(screen *view, const json_t *result, bool is_whole_program)
{
    size_t bugs = count_errors(result);
    screen_label(view, "verdict");
    if (bugs > 0)
        screen_print(view, STYLE_BAD, "%zu bug%s\n", bugs, bugs == 1 ? "" : "s");
    else if (json_is_true(result_at(result, "program.timed_out")))
        screen_print(view, STYLE_WARN, "no bug found so far, but the program did not finish\n");
    else if (result_integer_at(result, "program.exit_status") != 0)
        screen_print(view, STYLE_BAD, "the program failed, and the check found no cause\n");
    else if (is_whole_program && result_integer_at(result, "program.launches") == 0)
        screen_print(view, STYLE_WARN, "no kernel was checked\n");
    else
        screen_print(view, STYLE_GOOD, "no bug found, %s\n",
                     is_whole_program ? "in this run" : "with these inputs and this launch");
    if (bugs == 0 && result_at(result, "coverage.unseen"))
        write_unseen(view, result);
}

/* A program that launches nothing has its kernel checked alone, and then the result has both. */
static void write_check(screen *view, const json_t *result)
{
    const json_t *program = result_at(result, "program");
    bool is_whole_program = program && !result_at(result, "kernel");
    if (is_whole_program) {
        screen_print(view, STYLE_BOLD, "%s", result_string_at(result, "file"));
        screen_print(view, STYLE_PLAIN, ", from its main(), on %s (the CPU)\n\n",
                     result_string_at(result, "device.name"));
    } else {
        screen_heading(view, result);
        screen_job(view, result);
    }
    if (program)
        screen_labelled_paragraph(
            view, "program", result_integer_at(program, "exit_status") ? STYLE_BAD : STYLE_PLAIN,
            result_string_at(program, "ending"));
    if (is_whole_program)
        write_program_coverage(view, result);
    else if (result_at(result, "coverage"))
        write_coverage(view, result_at(result, "coverage"));
    write_verdict(view, result, is_whole_program);
    screen_findings(view, result);
}

const result_screen check_screen = {"check", write_check};
