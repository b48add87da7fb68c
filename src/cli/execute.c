/* What every command does around its workflow: help, and the views of the result. */
#include "base/own_folder.h"
#include "cli/cli.h"
#include "load/destinations.h"
#include "report/csv.h"
#include "report/escape.h"
#include "report/html.h"
#include "report/json.h"
#include "report/text/screens.h"

#include <stdio.h>
#include <unistd.h>

static const struct {
    option which;
    void (*write)(const json_t *result, text *output);
} file_views[] = {{OPTION_JSON, report_json},
                  {OPTION_CSV, report_csv},
                  {OPTION_T4, report_t4},
                  {OPTION_HTML, report_html}};

static void show_help(const command *chosen)
{
    printf("usage: warpwatch %s %s\n\n%s\nOptions:\n", chosen->name, chosen->operands,
           chosen->details);
    for (size_t i = 0; i < COUNT_OF(option_table); i++) {
        const option_info *info = &option_table[i];
        char usage[64];
        FORMAT(usage, "%s %s", info->spelling, info->value_name ? info->value_name : "");
        if (info->places & chosen->place)
            printf("  %-26s %s\n", usage, info->help);
    }
    printf("\nExamples:\n%s", chosen->examples);
}

/* The screen comes first, so that a file that cannot be written loses no figure. */
ww_status command_show(const settings *typed, const json_t *result, bool is_beside_program)
{
    const char *trace = settings_value(typed, OPTION_TRACE);
    bool has_screen = !trace || !string_equal(trace, "-");
    for (size_t i = 0; i < COUNT_OF(file_views); i++) {
        const char *path = settings_value(typed, file_views[i].which);
        has_screen &= !path || !string_equal(path, "-");
    }
    text output = {0};
    ww_status status = WW_OK;
    bool is_full = settings_find(typed, OPTION_FULL);
    if (is_beside_program) {
        text_add(&output, "\n");
        report_text(result, terminal_has_colour(STDERR_FILENO), is_full, &output);
        file_write_descriptor(STDERR_FILENO, output.data, output.size);
    } else if (has_screen) {
        report_text(result, terminal_has_colour(STDOUT_FILENO), is_full, &output);
        status = terminal_write(&output);
    } else {
        report_add_escaped(&output, result_string_at(result, "kernel_output"));
        fputs(text_string(&output), stderr);
    }
    for (size_t i = 0; i < COUNT_OF(file_views); i++) {
        const char *path = settings_value(typed, file_views[i].which);
        if (!path)
            continue;
        text_clear(&output);
        file_views[i].write(result, &output);
        ww_status written =
            string_equal(path, "-") ? terminal_write(&output) : file_write_text(path, &output);
        status = written != WW_OK ? written : status;
    }
    text_free(&output);
    return status;
}

static ww_status work_and_show(const command *chosen, const settings *typed, int *exit_status)
{
    /* A mistake here should not cost the whole measurement. */
    WW_TRY(destinations_check(typed, chosen->place));
    terminal_handle_signals();
    char program[PATH_MAX];
    own_path(program);
    workflow_host host = {program, terminal_progress};
    command_result result;
    ww_status status = workflow_execute(chosen->work, &host, typed, &result);
    if (!result.document)
        return status;
    *exit_status = (int)result.outcome;
    if (status != WW_OK)
        *exit_status = terminal_fail(status);
    status = command_show(typed, result.document, false);
    json_decref(result.document);
    return status;
}

int command_execute(const command *chosen, const char *const *words)
{
    settings typed = {0};
    int exit_status = 0;
    ww_status status = settings_parse(&typed, words, chosen->place);
    if (status == WW_OK && settings_find(&typed, OPTION_HELP))
        show_help(chosen);
    else if (status == WW_OK && chosen->execute)
        exit_status = chosen->execute(&typed);
    else if (status == WW_OK)
        status = work_and_show(chosen, &typed, &exit_status);
    settings_free(&typed);
    return status == WW_OK ? exit_status : terminal_fail(status);
}
