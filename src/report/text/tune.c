/* The screen of `tune`. */
#include "base/list.h"
#include "report/text/parts.h"

#include <string.h>

enum { MOST_SHOWN = 10 };

static void write_config(const json_t *config, text *shown)
{
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)config, name, value)
    {
        text_printf(shown, "%s%s=", shown->size ? " " : "", name);
        result_write_value(value, shown);
    }
}

static void write_ranking(screen *view, const json_t *result)
{
    const json_t *trials = result_at(result, "trials");
    double fastest_ns = result_figure_at(json_array_get(trials, 0), "median_ns");
    const char *first_label = result_at(result, "best") ? "best" : "";
    table grid = TABLE("time", "", "configuration");
    for (size_t i = 0; i < smaller(json_array_size(trials), MOST_SHOWN); i++) {
        const json_t *trial = json_array_get(trials, i);
        if (!string_equal(result_string_at(trial, "status"), "ok"))
            break;
        double median_ns = result_figure_at(trial, "median_ns");
        text config = {0};
        write_config(result_at(trial, "config"), &config);
        TABLE_CELL(&grid, "%s", units_fine_time(median_ns).text);
        TABLE_CELL(&grid, "%s", i ? units_ratio(median_ns / fastest_ns).text : first_label);
        TABLE_CELL(&grid, "%s", text_string(&config));
        text_free(&config);
    }
    screen_print(view, STYLE_PLAIN, "\n");
    screen_table(view, &grid);
}

/* How many ended so, and the first of them. */
static void write_failures(screen *view, const json_t *result, const char *status)
{
    const json_t *first = NULL;
    size_t count = 0;
    FOR_EACH_AT (trial, result, "trials")
        if (string_equal(result_string_at(trial, "status"), status) && count++ == 0)
            first = trial;
    if (count == 0)
        return;
    const char *message = result_string_at(first, "message");
    if (string_equal(status, "compile") && strchr(message, '\n'))
        message = strchr(message, '\n') + 1;
    text example = {0};
    write_config(result_at(first, "config"), &example);
    text_printf(&example, ": %.*s", (int)strcspn(message, "\n"), message);
    SCREEN_LINE(view, status, STYLE_WARN, "%zu", count);
    screen_print(view, STYLE_PLAIN, "%s", count > 1 ? ", such as " : ", ");
    screen_paragraph(view, STYLE_PLAIN, text_string(&example));
    text_free(&example);
}

static void write_basis(screen *view, const json_t *result)
{
    const char *against = result_string_at(result, "against");
    text config = {0};
    write_config(result_at(result, "baseline"), &config);
    screen_label(view, "check");
    if (string_equal(against, "baseline"))
        screen_print(view, STYLE_PLAIN, "each against %s\n",
                     config.size ? config.data : "the job as given");
    else if (*against)
        screen_print(view, STYLE_PLAIN, "each against the %s\n",
                     string_equal(against, "expect") ? "expected values" : against);
    else
        screen_print(view, STYLE_WARN, "none\n");
    text_free(&config);
}

static void write_tune(screen *view, const json_t *result)
{
    static const char *const failures[] = {"mismatch", "unchecked", "compile",
                                           "launch",   "fault",     "timeout"};
    const json_t *trials = result_at(result, "trials");
    screen_heading(view, result);
    screen_origin(view, result, NULL);
    screen_arguments(view, result);
    write_basis(view, result);
    SCREEN_LINE(view, "tried", STYLE_PLAIN, "%zu of %.0f configurations", json_array_size(trials),
                result_figure_at(result, "configurations"));
    if (result_figure_at(result, "shard.count") > 1)
        screen_print(view, STYLE_PLAIN, ", as shard %.0f/%.0f",
                     result_figure_at(result, "shard.index"),
                     result_figure_at(result, "shard.count"));
    if ((double)json_array_size(trials) < result_figure_at(result, "shard.configurations"))
        screen_print(view, STYLE_PLAIN, ", in a local search; a larger --budget tries more");
    if (result_figure_at(result, "resumed") > 0)
        screen_print(view, STYLE_DIM, "  (%.0f from an earlier run)",
                     result_figure_at(result, "resumed"));
    screen_print(view, STYLE_PLAIN, "\n");
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        write_failures(view, result, failures[i]);
    if (string_equal(result_string_at(json_array_get(trials, 0), "status"), "ok")) {
        write_ranking(view, result);
        screen_print(view, STYLE_DIM, "  %s, %s cache\n",
                     screen_clock_name(result_string_at(json_array_get(trials, 0), "clock")),
                     result_string_at(json_array_get(trials, 0), "cache"));
        if (result_at(result, "best.command"))
            screen_print(view, STYLE_BOLD, "\n  %s\n", result_string_at(result, "best.command"));
    }
    screen_findings(view, result);
}

const result_screen tune_screen = {"tune", write_tune};
