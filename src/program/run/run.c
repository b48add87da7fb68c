/* Building a user's program and running its main(), where it can change none of their files. */
#include "program/run/run.h"

#include "check/kernel_text.h"
#include "options/expression.h"
#include "program/build/build.h"
#include "program/protocol.h"
#include "program/run/handover.h"
#include "program/run/written_files.h"

#include <math.h>
#include <unistd.h>

enum { EXECUTABLE_LIMIT_BYTES = 1 << 30 };

/* The caller frees *files. */
static program_sources list_sources(const loaded_job *file, const setting *more_files,
                                    string_list *files)
{
    string_list_add(files, "%s", file->path);
    for (const setting *each = more_files; each; each = each->next)
        string_list_add(files, "%s", each->value);
    return (program_sources){.files = string_list_view(files),
                             .first_contents = text_span(&file->source),
                             .defines = file->request.source.defines,
                             .include_folders = file->request.source.include_folders};
}

ww_status program_key_loaded(const loaded_job *file, const setting *more_files, cache_key *key)
{
    string_list files = {0};
    program_sources sources = list_sources(file, more_files, &files);
    ww_status status = files.failed ? FAIL_MEMORY() : program_host_key(&sources, key);
    string_list_free(&files);
    return status;
}

ww_status program_build_loaded(command_context *context, const loaded_job *file,
                               const setting *more_files, build_purpose purpose,
                               built_program *built)
{
    *built = (built_program){0};
    context_progress(context, "building the program");
    WW_TRY(file_make_scratch(built->folder));
    FORMAT(built->path, "%s/program", built->folder);

    string_list files = {0};
    text notes = {0};
    program_sources sources = list_sources(file, more_files, &files);
    sources.is_checked = purpose == BUILD_CHECKED;
    sources.counts_work = purpose == BUILD_COUNTED;
    sources.notes = &notes;
    ww_status status = files.failed ? FAIL_MEMORY() : program_build(&sources, built->path);
    if (status == WW_OK)
        findings_note_lines(&context->findings, text_string(&notes));
    text_free(&notes);
    string_list_free(&files);
    return status;
}

void built_program_free(built_program *built)
{
    if (*built->folder)
        file_remove_tree(built->folder);
    *built = (built_program){0};
}

void program_note_unbuilt(command_context *context)
{
    const char *log = ww_last_error();
    const char *line = strstr(log, "error: ");
    while (line && line > log && line[-1] != '\n')
        line--;
    /* A linker's own "error" says only that it failed, and its lines begin with scratch files. */
    static const char *const linkers[] = {"undefined reference", "multiple definition"};
    for (size_t i = 0; i < COUNT_OF(linkers); i++)
        line = strstr(log, linkers[i]) ? strstr(log, linkers[i]) : line;
    line = line ? line : log;
    int length = (int)strcspn(line, string_starts(line, "multiple") ? ";\n" : "\n");
    findings_note(&context->findings,
                  "main() was not run, because the program does not build: %.*s", length, line);
}

ww_status program_read_seconds(const setting *given, double *seconds)
{
    if (!given)
        return WW_OK;
    number exact;
    WW_TRY(setting_blame(
        given, expression_evaluate(string_span(given->value), DIVIDE_EXACTLY, NULL, &exact)));
    *seconds = (double)exact;
    if (!(*seconds > 0) || isinf(*seconds))
        return setting_blame(given, FAIL(WW_ERROR_ARGUMENT, "it must be finite and above zero"));
    return WW_OK;
}

/* Programs show their own name, and some seek their data by it. */
static void list_arguments(const loaded_job *file, string_list *arguments)
{
    const char *name = basename(file->path);
    const char *ending = strrchr(name, '.');
    string_list_add(arguments, "./%.*s", (int)(ending ? (size_t)(ending - name) : strlen(name)),
                    name);
    for (const setting *each = file->typed.program_words; each; each = each->next)
        string_list_add(arguments, "%s", each->value);
}

static void place_fault(const built_program *built, program_ending *ended)
{
    text executable = {0};
    code_place place = {0};
    if (ended->has_fault_address && ended->fault_code &&
        file_read(built->path, EXECUTABLE_LIMIT_BYTES, &executable) == WW_OK)
        source_lines_find(text_span(&executable), &ended->fault_code, 1, &place);
    if (place.line > 0)
        FORMAT(ended->fault_place, "%s:%d", place.file, place.line);
    text_free(&executable);
}

ww_status program_run(command_context *context, const loaded_job *file, const built_program *built,
                      supervision settings, program_ending *ended)
{
    *ended = (program_ending){0};
    settings.time_limit_s = DEFAULT_TIMEOUT_S;
    WW_TRY(program_read_seconds(file->options.timeout, &settings.time_limit_s));
    string_list arguments = {0}, environment = {0};
    list_arguments(file, &arguments);
    string_list_extend(&environment, settings.environment);
    string_list_add(&environment, SUPERVISED_VARIABLE "=1");
    settings.executable = built->path;
    settings.arguments = string_list_view(&arguments);
    settings.environment = string_list_view(&environment);
    settings.device_program = context->host->worker_program;
    settings.device_command = DEVICE_COMMAND;
    settings.output = context->host->program_output;
    settings.errors = STDERR_FILENO;
    settings.progress = context->host->progress;

    context_progress(context, "running main()");
    ww_status status =
        arguments.failed || environment.failed ? FAIL_MEMORY() : supervise(&settings, ended);
    string_list_free(&arguments);
    string_list_free(&environment);
    WW_TRY(status);
    place_fault(built, ended);
    written_files_keep(ended, file->path, &context->findings);
    program_ending_note(ended, file->typed.program_words != NULL, &context->findings);
    return WW_OK;
}
