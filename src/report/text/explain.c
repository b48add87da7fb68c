/* The screen of `explain`. */
#include "report/text/explain.h"

#include "job/import/compiled.h"
#include "report/text/counts.h"
#include "report/text/parts.h"

#include <math.h>

enum { PROBLEM_COLUMN = 11, CHANGE_COLUMN = 62, LONGEST_CHANGE = 44 };

static const double noticeable_gain = 1.04;

static void write_tier_heading(screen *view, const char *title, const json_t *tier)
{
    screen_print(view, STYLE_BOLD, "  %s", title);
    screen_tab(view, CHANGE_COLUMN);
    if (!result_at(tier, "median_ns")) {
        screen_print(view, STYLE_WARN, "not timed\n");
        return;
    }
    screen_print(view, STYLE_GOOD, "%s faster", SHOWN(ratio, tier, "speedup"));
    screen_print(view, STYLE_PLAIN, ", %s\n", SHOWN(fine_time, tier, "median_ns"));
}

static void write_fix(screen *view, const json_t *fix, bool has_company)
{
    screen_print(view, STYLE_PLAIN, "    %s",
                 result_at(fix, "gain") ? SHOWN(ratio, fix, "gain") : "");
    screen_tab(view, PROBLEM_COLUMN);
    const char *problem = result_string_at(fix, "problem");
    const char *what = result_string_at(fix, "change");
    bool is_long = strlen(what) > LONGEST_CHANGE;
    if (is_long || view->column + strlen(problem) + 2 > CHANGE_COLUMN)
        screen_paragraph(view, STYLE_PLAIN, problem);
    else
        screen_print(view, STYLE_PLAIN, "%s", problem);
    bool is_idle_alone = has_company && result_figure_at(fix, "gain_alone") < noticeable_gain;
    screen_tab(view, is_long ? PROBLEM_COLUMN : CHANGE_COLUMN);
    if (is_long) {
        text words = {0};
        text_printf(&words, "%s%s", what, is_idle_alone ? " (no gain alone)" : "");
        screen_paragraph(view, STYLE_BOLD, text_string(&words));
        text_free(&words);
    } else {
        screen_print(view, STYLE_PLAIN, "%s", what);
        if (is_idle_alone)
            screen_print(view, STYLE_DIM, " (no gain alone)");
        screen_print(view, STYLE_PLAIN, "\n");
    }
    FOR_EACH_AT (change, fix, "counts") {
        screen_tab(view, PROBLEM_COLUMN);
        screen_print(view, STYLE_DIM, "%s: %s before, %s after\n", result_string_at(change, "unit"),
                     SHOWN(count, change, "before"), SHOWN(count, change, "after"));
    }
}

static void write_error(screen *view, const json_t *error)
{
    screen_tab(view, PROBLEM_COLUMN);
    screen_print(view, STYLE_DIM, "%s: %s identical, median error %.1g, largest %.2g",
                 result_string_at(error, "name"), SHOWN(share, error, "identical_share"),
                 result_figure_at(error, "median_relative_error"),
                 result_figure_at(error, "largest_error"));
    if (result_figure_at(error, "infinite_errors") > 0)
        screen_print(view, STYLE_DIM, ", and %.0f infinite on one side",
                     result_figure_at(error, "infinite_errors"));
    screen_print(view, STYLE_PLAIN, "\n");
}

/* Whether the second tier has fixes of its own, and none of the first's. */
static bool replaces_first_tier(const json_t *result)
{
    bool shares = json_array_size(result_at(result, "identical.fixes")) == 0;
    FOR_EACH_AT (fix, result, "fastest.fixes")
        shares |= json_is_true(result_at(fix, "keeps_bytes"));
    return !shares;
}

static void write_tiers(screen *view, const json_t *result)
{
    if (json_array_size(result_at(result, "identical.fixes")) > 0)
        write_tier_heading(view, "Same output, byte for byte", result_at(result, "identical"));
    FOR_EACH_AT (fix, result, "identical.fixes")
        write_fix(view, fix, false);
    if (json_equal(result_at(result, "identical"), result_at(result, "fastest")))
        return;

    write_tier_heading(view,
                       replaces_first_tier(result) ? "Different rounding, in place of that"
                                                   : "Different rounding",
                       result_at(result, "fastest"));
    FOR_EACH_AT (fix, result, "fastest.fixes")
        if (!json_is_true(result_at(fix, "keeps_bytes")))
            write_fix(view, fix, true);
    FOR_EACH_AT (error, result, "fastest.errors")
        write_error(view, error);
}

static void write_nothing_offered(screen *view, const json_t *result)
{
    const json_t *rates = result_at(result, "rates");
    double memory_share =
        result_figure_at(rates, "bytes_per_s") / result_figure_at(rates, "ceiling_bytes_per_s");
    double arithmetic_share =
        result_figure_at(rates, "flops_per_s") / result_figure_at(rates, "ceiling_flops_per_s");
    if (json_is_true(result_at(result, "at_ceiling")))
        screen_print(view, STYLE_GOOD,
                     "  It runs at %s of this GPU's %s ceiling, so there is nothing to fix.\n",
                     units_share(fmax(memory_share, arithmetic_share)).text,
                     arithmetic_share > memory_share ? "arithmetic" : "memory");
    else if (result_figure_at(result, "combinations_tried") <= 1)
        screen_print(view, STYLE_PLAIN, "  No fix applies to it.\n");
    else
        screen_print(view, STYLE_PLAIN,
                     "  None of %.0f combinations of fixes made it faster and kept its output.\n",
                     result_figure_at(result, "combinations_tried") - 1);
}

static void write_place(screen *view, const json_t *result, const json_t *found)
{
    const char *file = result_string_at(found, "file");
    bool is_own = !*file || string_equal(file, result_string_at(result, "file"));
    screen_print(view, STYLE_PLAIN, "%s%s%.0f: ", is_own ? "line " : file, is_own ? "" : ":",
                 result_figure_at(found, "line"));
}

static void write_stake(screen *view, const json_t *result, const json_t *found, bool is_first)
{
    double whole_ns =
        result_figure_at(result, result_at(result, "time") ? "time.median_ns" : "headroom.time_ns");
    double share = result_figure_at(found, "stake_ns") / whole_ns;
    SCREEN_LINE(view, "", STYLE_DIM, "about %s is at stake", SHOWN(time, found, "stake_ns"));
    if (!is_first)
        screen_print(view, STYLE_DIM, " once the causes above are mended");
    else if (share <= 1)
        screen_print(view, STYLE_DIM, ", %s of its time", units_share(share).text);
    screen_print(view, STYLE_PLAIN, "\n");
}

/* With no times, a finding is shown in full even if it has a fix. */
static void write_open_findings(screen *view, const json_t *result, const char *title)
{
    size_t cause_count = 0;
    FOR_EACH_AT (found, result, "findings") {
        cause_count += result_at(found, "stake_ns") != NULL;
        if (result_at(found, "fix") && json_is_true(result_at(result, "measured")))
            continue;
        screen_print(view, STYLE_BOLD, "%s", title);
        title = "";
        screen_tab(view, 4);
        screen_print(view, STYLE_DIM, "%s", result_string_at(found, "rule"));
        screen_tab(view, 22);
        if (json_object_get(found, "array") && result_at(found, "line"))
            write_place(view, result, found);
        screen_paragraph(view, STYLE_PLAIN, result_string_at(found, "message"));
        if (result_at(found, "stake_ns"))
            write_stake(view, result, found, cause_count == 1);
        if (result_at(found, "declined")) {
            SCREEN_LINE(view, "", STYLE_DIM, "not rewritten: ");
            screen_paragraph(view, STYLE_DIM, result_string_at(found, "declined"));
        }
    }
}

static void write_copies(screen *view, const json_t *copies)
{
    if (!copies)
        return;
    screen_print(view, STYLE_PLAIN, "\n");
    SCREEN_LINE(view, "copies", STYLE_PLAIN,
                "%s, or %s from pinned memory, which takes %s to pin once\n",
                SHOWN(time, copies, "pageable_ns"), SHOWN(time, copies, "pinned_ns"),
                SHOWN(time, copies, "pinning_ns"));
}

static void write_patch(screen *view, const json_t *result)
{
    if (!result_at(result, "patch"))
        return;
    screen_print(view, STYLE_PLAIN, "\n");
    screen_label(view, "patch");
    if (json_is_true(result_at(result, "patch.empty"))) {
        screen_print(view, STYLE_PLAIN, "%s is empty%s\n", result_string_at(result, "patch.file"),
                     json_equal(result_at(result, "identical"), result_at(result, "fastest"))
                         ? ""
                         : "; --allow-rounding has more");
        return;
    }
    screen_print(
        view, STYLE_PLAIN, "%s\n",
        result_string_at(result, result_at(result, "patch.apply") ? "patch.apply" : "patch.file"));
    if (result_at(result, "patch.command"))
        SCREEN_LINE(view, "", STYLE_PLAIN, "%s\n", result_string_at(result, "patch.command"));
}

static void write_measured(screen *view, const json_t *result)
{
    screen_time(view, result_at(result, "time"));
    screen_counts(view, result);
    screen_print(view, STYLE_PLAIN, "\n");
    if (json_array_size(result_at(result, "fastest.fixes")) == 0) {
        write_nothing_offered(view, result);
    } else {
        write_tiers(view, result);
        screen_print(view, STYLE_DIM, "\n  A fix's figure is what is lost without it.\n");
    }
    const char *file = result_string_at(result, "file");
    write_open_findings(view, result,
                        !*file || path_is_compiled(file)
                            ? "\n  Also found, not measured\n"
                            : "\n  Also found, with no fix that helped\n");
    write_copies(view, result_at(result, "copies"));
    write_patch(view, result);
}

static void write_outcome(screen *view, const json_t *result)
{
    if (json_is_true(result_at(result, "measured"))) {
        write_measured(view, result);
        return;
    }
    bool is_wrong = shows_mismatch(result) || count_errors(result) > 0;
    screen_print(view, STYLE_PLAIN, "\n");
    screen_counts(view, result);
    write_open_findings(view, result, "\n  Findings, not measured\n");
    if (json_array_size(result_at(result, "fastest.fixes")) > 0) {
        screen_print(view, STYLE_PLAIN, "\n");
        write_tiers(view, result);
        screen_print(view, STYLE_PLAIN,
                     "\n  These were verified on the CPU and chosen by their counts. "
                     "It takes a GPU to time them.\n");
        write_patch(view, result);
        return;
    }
    screen_print(view, STYLE_PLAIN, "\n  %s\n",
                 is_wrong ? "No fix was tried, since the kernel is wrong as given."
                 : json_array_size(result_at(result, "findings"))
                     ? "It takes a GPU to measure what their fixes gain."
                     : "No findings. Fixes were not measured: that takes a GPU.");
}

static void write_explain(screen *view, const json_t *result)
{
    screen_heading(view, result);
    screen_job(view, result);
    if (result_at(result, "check"))
        screen_check(view, result);
    write_outcome(view, result);
}

void screen_explained_kernel(screen *view, const json_t *entry)
{
    screen_print(view, STYLE_BOLD, "\n%s",
                 result_string_at(entry, view->is_full ? "kernel" : "short_name"));
    if (result_at(entry, "refused")) {
        screen_print(view, STYLE_WARN, " is not explained\n");
        screen_labelled_paragraph(view, "because", STYLE_PLAIN, result_string_at(entry, "refused"));
        return;
    }
    screen_print(view, STYLE_PLAIN, ", replayed from %s with the program's data and result\n\n",
                 result_at(entry, "file") ? result_string_at(entry, "file") : "its machine code");
    screen_launch(view, result_at(entry, "launch"));
    write_outcome(view, entry);
    screen_notes(view, entry);
}

const result_screen explain_screen = {"explain", write_explain};
