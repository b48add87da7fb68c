/* `check` of a whole program: running its main() with every launch checked. */
#include "commands/check_program.h"

#include "commands/page/page_data.h"

#include <inttypes.h>

static bool show_coverage(void *check, text *activity)
{
    program_coverage coverage = program_check_coverage(check);
    if (coverage.launches > 0)
        text_printf(activity, "launch %" PRIu64 ", %" PRIu64 " blocks checked", coverage.launches,
                    coverage.blocks_checked);
    return true;
}

static json_t *describe_program(const program_ending *ended, program_coverage coverage)
{
    text ending = {0};
    program_ending_describe(ended, &ending);
    bool was_stopped = ended->kind != ENDED_BY_EXIT && ended->kind != ENDED_BY_SIGNAL;
    if (was_stopped && coverage.running)
        text_printf(&ending, ", while %s was running", coverage.running);
    json_t *described =
        json_pack("{s:i, s:I, s:o, s:b, s:o, s:o}", "exit_status", ended->exit_status, "launches",
                  (json_int_t)coverage.launches, "ending", result_string(text_string(&ending)),
                  "timed_out", ended->kind == ENDED_AT_TIME_LIMIT, "written",
                  result_strings(&ended->written), "removed", result_strings(&ended->removed));
    text_free(&ending);
    return described;
}

void check_program_report(command_context *context, const program_check *check, const char *path,
                          const source_input *source, const program_ending *ended)
{
    device_info host;
    if (cpu_backend.describe(0, &host) == WW_OK)
        result_set(context->result, "device", describe_device(&host));
    result_set(context->result, "file", result_string(path));
    result_set(context->result, "program", describe_program(ended, program_check_coverage(check)));
    result_set(context->result, "coverage", program_check_describe(check));
    check_report found = {0};
    program_check_report(check, source, &found);
    check_report_publish(&found, context);
    context->has_timed_out = ended->kind == ENDED_AT_TIME_LIMIT;
    context->has_failed_program = ended->exit_status != 0 && !context->has_timed_out;
}

static ww_status run_checked(command_context *context, const loaded_job *file,
                             const built_program *built, program_check *check, program_reach *reach)
{
    char assignment[64];
    FORMAT(assignment, PROGRAM_LOG_VARIABLE "=%d", check->descriptor);
    supervision settings = {.environment = (const char *[]){assignment, NULL},
                            .descriptor = check->descriptor,
                            .watch = show_coverage,
                            .context = check};
    program_ending ended;
    ww_status status = program_run(context, file, built, settings, &ended);
    if (status == WW_OK) {
        check_program_report(context, check, file->path, &file->request.source, &ended);
        page_data_add_program(file, &context->findings, &ended.output, context->result);
        bool has_something =
            program_check_coverage(check).launches > 0 || findings_have_error(&context->findings);
        *reach = has_something ? PROGRAM_CHECKED : PROGRAM_NOT_LAUNCHING;
    }
    program_ending_free(&ended);
    if (status != WW_ERROR_UNSUPPORTED)
        return status;
    findings_note(&context->findings, "main() was not run, because %s", ww_last_error());
    return WW_OK;
}

ww_status check_program(command_context *context, const loaded_job *file, const setting *more_files,
                        program_reach *reach)
{
    *reach = PROGRAM_NOT_RUN;
    double budget_s = DEFAULT_CHECK_BUDGET_S;
    WW_TRY(program_read_seconds(file->options.max_time, &budget_s));
    built_program built;
    program_check check = {0};
    ww_status status = program_build_loaded(context, file, more_files, BUILD_CHECKED, &built);
    if (status == WW_ERROR_COMPILE || status == WW_ERROR_UNSUPPORTED) {
        program_note_unbuilt(context);
        status = WW_OK;
    } else if (status == WW_OK && (status = program_check_create(budget_s, &check)) == WW_OK) {
        status = run_checked(context, file, &built, &check, reach);
    }
    program_check_free(&check);
    built_program_free(&built);
    return status;
}
