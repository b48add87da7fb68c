/* What every command does around its workflow: help, and the views of the result. */
#include "cli/execute.h"

#include "base/own_folder.h"
#include "cli/terminal.h"
#include "load/destinations.h"
#include "options/parser.h"
#include "report/csv.h"
#include "report/escape.h"
#include "report/html.h"
#include "report/json.h"
#include "report/text/screens.h"

#include <stdio.h>
#include <unistd.h>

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

static bool is_standard_output(const char *path)
{
    return path && string_equal(path, "-");
}

static bool has_screen(const command_request *typed)
{
    return !is_standard_output(typed->json_path) && !is_standard_output(typed->csv_path) &&
           !is_standard_output(typed->t4_path) && !is_standard_output(typed->html_path) &&
           !is_standard_output(typed->trace_path);
}

ww_status command_write_files(const command_request *typed, const json_t *result)
{
    const struct {
        const char *path;
        void (*write)(const json_t *result, text *output);
    } file_views[] = {{typed->json_path, report_json},
                      {typed->csv_path, report_csv},
                      {typed->t4_path, report_t4},
                      {typed->html_path, report_html}};
    text output = {0};
    ww_status status = WW_OK;
    for (size_t i = 0; i < COUNT_OF(file_views); i++) {
        const char *path = file_views[i].path;
        if (!path)
            continue;
        text_clear(&output);
        file_views[i].write(result, &output);
        ww_status written =
            is_standard_output(path) ? terminal_write(&output) : file_write_text(path, &output);
        status = written != WW_OK ? written : status;
    }
    text_free(&output);
    return status;
}

/* The screen comes first, so that a file that cannot be written loses no figure. */
ww_status command_show(const command_request *typed, const json_t *result)
{
    text output = {0};
    ww_status status = WW_OK;
    if (has_screen(typed)) {
        report_text(result, terminal_has_colour(STDOUT_FILENO), typed->shows_all, &output);
        status = terminal_write(&output);
    } else {
        report_add_escaped(&output, result_string_at(result, "kernel_output"));
        fputs(text_string(&output), stderr);
    }
    text_free(&output);
    ww_status written = command_write_files(typed, result);
    return written != WW_OK ? written : status;
}

void command_show_beside_program(const command_request *typed, const json_t *result)
{
    text output = {0};
    terminal_progress(NULL);
    report_text(result, terminal_has_colour(STDERR_FILENO), typed->shows_all, &output);
    file_write_descriptor(STDERR_FILENO, output.data, output.size);
    text_free(&output);
}

static ww_status work_and_show(const command *chosen, const command_request *typed,
                               int *exit_status)
{
    /* A mistake here should not cost the whole measurement. */
    WW_TRY(destinations_check(typed, chosen->place));
    terminal_handle_signals();
    char program[PATH_MAX];
    own_path(program);
    workflow_host host = {.worker_program = program,
                          .progress = terminal_progress,
                          .runs_programs = true,
                          .program_output = has_screen(typed) ? STDOUT_FILENO : STDERR_FILENO};
    command_result result;
    ww_status status = workflow_execute(chosen->work, &host, typed, &result);
    if (!result.document)
        return status;
    *exit_status = (int)result.outcome;
    if (status != WW_OK)
        *exit_status = terminal_fail(status);
    status = command_show(typed, result.document);
    json_decref(result.document);
    return status;
}

int command_execute(const command *chosen, const char *const *words)
{
    command_request typed = {0};
    int exit_status = 0;
    ww_status status = request_parse(&typed, words, chosen->place);
    if (status == WW_OK && typed.shows_help)
        show_help(chosen);
    else if (status == WW_OK && chosen->execute)
        exit_status = chosen->execute(&typed);
    else if (status == WW_OK)
        status = work_and_show(chosen, &typed, &exit_status);
    request_free(&typed);
    return status == WW_OK ? exit_status : terminal_fail(status);
}
