/* `warpwatch nvprof`: nvprof's banners and exit codes around its tables. */
#include "cli/cmd_nvprof.h"

#include "base/list.h"
#include "cli/terminal.h"
#include "load/destinations.h"
#include "profile/nvprof/summaries.h"
#include "profile/nvprof/traces.h"
#include "profile/record/name_pattern.h"
#include "profile/store/nvprof_files.h"
#include "profile/store/saved.h"
#include "profile/store/spools.h"
#include "profile/store/totals.h"
#include "report/escape.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct profiled_process {
    int64_t id;
    int64_t pid;
    char *command;
    double untimed_count;
    bool uses_cuda;
} profiled_process;

typedef struct session {
    nvprof_options options;
    recording run;
    string_list started_logs;
    string_list exported;
    LIST(profiled_process) processes;
    size_t reported_count;
    bool has_timed_out;
    bool has_failed;
    nvprof_report report;
} session;

static void show_error(const char *before, const char *users_text, const char *after)
{
    text escaped = {0};
    report_add_escaped(&escaped, users_text);
    fprintf(stderr, NVPROF_GENERAL "Error: %s%s%s\n", before, text_string(&escaped), after);
    text_free(&escaped);
}

static void close_log(session *state)
{
    FILE *file = state->report.file;
    if (file && (file == stderr ? fflush(file) : fclose(file)) != 0) {
        fprintf(stderr, NVPROF_GENERAL "Error: can't write the log: %s\n", strerror(errno));
        state->has_failed = true;
    }
    state->report.file = NULL;
}

/* Later output is about the process `pid`, or with 0 about none. */
static void open_log(session *state, long long pid)
{
    close_log(state);
    nvprof_report *report = &state->report;
    report->pid = pid ? pid : state->run.pid ? state->run.pid : getpid();
    report->file = stderr;
    if (pid)
        FORMAT(report->prefix, "==%lld== ", pid);
    else
        FORMAT(report->prefix, NVPROF_GENERAL);
    text name = {0};
    if (state->options.log_file &&
        name_pattern_expand(state->options.log_file, report->pid, 0, 0, &name) == WW_OK) {
        /* Opening /dev/stdout to write would empty the file that the program has written. */
        bool is_started = string_list_has(&state->started_logs, text_string(&name)) ||
                          file_is_stream(text_string(&name));
        FILE *log = fopen(text_string(&name), is_started ? "ae" : "we");
        string_list_add(&state->started_logs, "%s", text_string(&name));
        if (log)
            report->file = log;
        else if (!is_started)
            show_error("can't open log file \"", text_string(&name), "\"");
    }
    text_free(&name);
}

static bool is_quiet(const session *state)
{
    return state->options.switches & NVPROF_QUIET;
}

static ww_status print_note(sqlite3_stmt *row, void *report)
{
    nvprof_banner(report, "Warning: %s", row_text(row, 0));
    return WW_OK;
}

static ww_status print_tables(session *state, const profiled_process *process)
{
    nvprof_report *report = &state->report;
    if (process->untimed_count > 0) {
        nvprof_banner(report, "Warning: Found %.0f invalid records in the result.",
                      process->untimed_count);
        nvprof_banner(report, "Warning: That work had not finished when a kernel faulted or the "
                              "process ended, or CUPTI lost its times.");
    }
    if (!(state->options.switches & (NVPROF_SUMMARIES | NVPROF_TRACES)))
        return WW_OK;
    if (!state->options.import_file)
        nvprof_banner(report, "Profiling application: %s", process->command);
    nvprof_banner(report, "Profiling result:");
    return state->options.switches & NVPROF_TRACES ? nvprof_print_trace(report)
                                                   : nvprof_print_summaries(report);
}

static ww_status export_process(session *state, const profiled_process *process, text *path,
                                text *name)
{
    const nvprof_options *options = &state->options;
    nvprof_report *report = &state->report;
    WW_TRY(name_pattern_expand(options->export_file, report->pid, 0, 0, path));
    /* A process that started another program has a record of each. */
    if (string_list_has(&state->exported, text_string(path)))
        text_printf(path, ".%zu", state->reported_count);
    string_list_add(&state->exported, "%s", text_string(path));
    if (options->process_name)
        WW_TRY(name_pattern_expand(options->process_name, report->pid, 0, 0, name));
    else
        text_add(name, process->command);
    if (nvprof_export(report->profile, report->process, text_string(name), text_string(path)) !=
        WW_OK)
        return FAIL(WW_ERROR_FILE, "can't write %s: %s", text_string(path), ww_last_error());
    char absolute[PATH_MAX];
    if (!is_quiet(state) && realpath(text_string(path), absolute))
        nvprof_banner(report, "Generated result file: %s", absolute);
    return WW_OK;
}

static ww_status report_process(session *state, const profiled_process *process)
{
    nvprof_report *report = &state->report;
    bool is_live = !state->options.import_file;
    if (is_live && !process->uses_cuda)
        return WW_OK;
    state->reported_count++;
    report->process = process->id;
    open_log(state, is_live ? process->pid : 0);
    if (!is_quiet(state)) {
        /* On standard error the agent has printed this, when CUDA started. */
        if (is_live && state->options.log_file)
            nvprof_banner(report, "NVPROF is profiling process %lld, command: %s", report->pid,
                          process->command);
        if (state->has_timed_out)
            nvprof_banner(report, "Execution timeout, stopping the application...");
        WW_TRY(store_visit(report->profile, "nvprof_notes",
                           json_pack("{s:I}", "process", report->process), print_note, report));
        WW_TRY(print_tables(state, process));
    }
    if (!state->options.export_file)
        return WW_OK;
    text path = {0};
    text name = {0};
    ww_status status = export_process(state, process, &path, &name);
    text_free(&path);
    text_free(&name);
    return status;
}

static ww_status fill(store *profile, void *context)
{
    session *state = context;
    WW_TRY(state->options.import_file ? saved_load(profile, state->options.import_file)
                                      : spools_load(profile, &state->run, &state->has_timed_out));
    WW_TRY(totals_make(profile, true, &state->report.has_ranges));
    return store_run(profile, "nvprof_prepare", NULL);
}

static ww_status add_process(sqlite3_stmt *row, void *context)
{
    session *state = context;
    profiled_process process = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1), NULL,
                                row_figure(row, "untimed"), row_figure(row, "uses_cuda") > 0};
    WW_TRY(LIST_PUSH(&state->processes, process));
    char *copy = strdup(row_string(row, "command"));
    state->processes.items[state->processes.count - 1].command = copy;
    return copy ? WW_OK : FAIL_MEMORY();
}

static ww_status report_all(session *state)
{
    terminal_handle_signals();
    ww_status status = store_fill(fill, state, &state->report.profile);
    /* All are read first, since SQLite detaches no export while a query is open. */
    if (status == WW_OK)
        status = store_visit(state->report.profile, "nvprof_processes", NULL, add_process, state);
    for (size_t i = 0; i < state->processes.count; i++) {
        if (status == WW_OK)
            status = report_process(state, &state->processes.items[i]);
        free(state->processes.items[i].command);
    }
    free(state->processes.items);
    store_close(state->report.profile);
    return status;
}

#define GENERAL(state, ...) (open_log(state, 0), nvprof_banner(&(state)->report, __VA_ARGS__))

static nvprof_exit import_profile(session *state)
{
    if (report_all(state) == WW_OK)
        return NVPROF_OK;
    GENERAL(state, "Error: %s", ww_last_error());
    GENERAL(state, "Error: Unable to import nvprof generated profile data.");
    return NVPROF_BAD_IMPORT;
}

static ww_status check_replaceable(const nvprof_options *options, const char *path, option writer,
                                   const char *spelling)
{
    WW_TRY(destination_check_replaceable(path, writer, spelling));
    for (const char *const *word = options->arguments; *word; word++)
        if (access(path, F_OK) == 0 && word_names_file(*word, path))
            return FAIL(WW_ERROR_ARGUMENT, "%s is an input, and would be overwritten", path);
    return WW_OK;
}

/* A name with the process's id in it is new. */
static bool can_export(session *state)
{
    const char *pattern = state->options.export_file;
    text path = {0};
    ww_status status = name_pattern_expand(pattern, 0, 0, 0, &path);
    if (status == WW_OK)
        status = file_check_writable(text_string(&path));
    if (status == WW_OK && !(state->options.switches & NVPROF_OVERWRITE) &&
        !strstr(pattern, "%p") && access(text_string(&path), F_OK) == 0)
        status =
            FAIL(WW_ERROR_FILE, "%s exists; --force-overwrite replaces it", text_string(&path));
    if (status == WW_OK)
        status = check_replaceable(&state->options, text_string(&path), OPTION_OUTPUT, "-o");
    text_free(&path);
    if (status != WW_OK)
        GENERAL(state, "Error: %s", ww_last_error());
    return status == WW_OK;
}

/* The refusal cannot go to the log. A log is text, as a table is, and a stream is only added to. */
static bool can_log(const nvprof_options *options)
{
    const char *pattern = options->log_file;
    text path = {0};
    bool is_refused =
        name_pattern_expand(pattern, 0, 0, 0, &path) == WW_OK &&
        !file_is_stream(text_string(&path)) &&
        check_replaceable(options, text_string(&path), OPTION_CSV, "--log-file") != WW_OK;
    text_free(&path);
    if (is_refused)
        show_error("", ww_last_error(), "");
    return !is_refused;
}

static nvprof_exit judge_ending(session *state)
{
    int ending = state->run.ending;
    if (state->run.problem[0] && !is_quiet(state))
        GENERAL(state, "Warning: %s", state->run.problem);
    if (ending == 0 && state->reported_count == 0 && !is_quiet(state))
        GENERAL(state, "Warning: No profile data collected.");
    if (WIFSIGNALED(ending) && !state->has_timed_out) {
        GENERAL(state, "Error: Application received signal %d", WTERMSIG(ending));
        return NVPROF_SIGNALLED;
    }
    if (WIFEXITED(ending) && ending != 0) {
        GENERAL(state, "Error: Application returned non-zero code %d", WEXITSTATUS(ending));
        return NVPROF_APPLICATION_FAILED;
    }
    return NVPROF_OK;
}

static nvprof_exit profile_application(session *state)
{
    if (state->options.export_file && !can_export(state))
        return NVPROF_INTERNAL_ERROR;
    state->run = (recording){state->options.arguments, nvprof_agent_settings(&state->options),
                             .follows_children = state->options.switches & NVPROF_CHILDREN};
    ww_status status = recording_make(&state->run);
    if (state->run.start_error == ENOENT) {
        GENERAL(state, "Error: application not found.");
        return NVPROF_NOT_FOUND;
    }
    signal(SIGPIPE, SIG_IGN);
    if (status == WW_OK)
        status = report_all(state);
    if (status == WW_OK)
        return judge_ending(state);
    GENERAL(state, "Error: %s", ww_last_error());
    return state->run.start_error ? NVPROF_APPLICATION_FAILED : NVPROF_INTERNAL_ERROR;
}

int nvprof_execute(const char *const *words)
{
    session state = {0};
    nvprof_exit status = nvprof_parse(words, &state.options);
    if (status != NVPROF_OK) {
        show_error("", ww_last_error(), "");
        return status;
    }
    if (state.options.switches & NVPROF_HELP)
        nvprof_show_help();
    else if (state.options.switches & NVPROF_VERSION)
        printf("nvprof: warpwatch %s, with the options and formats of nvprof 12.9\n", ww_version());
    if (state.options.switches & (NVPROF_HELP | NVPROF_VERSION))
        return NVPROF_OK;
    if (state.options.log_file && !can_log(&state.options))
        return NVPROF_INTERNAL_ERROR;

    if (is_quiet(&state) && state.options.log_file) {
        fputs(NVPROF_GENERAL
              "Warning: \"--quiet\" is ignored because \"--log-file\" is specified.\n",
              stderr);
        state.options.switches &= ~(unsigned)NVPROF_QUIET;
    }
    /* A trace can have millions of lines. */
    static char buffer[BUFSIZ];
    setvbuf(stderr, buffer, _IOFBF, sizeof buffer);
    state.report = (nvprof_report){.options = &state.options, .kernel_names = json_object()};
    status = state.options.import_file ? import_profile(&state) : profile_application(&state);
    close_log(&state);
    recording_free(&state.run);
    json_decref(state.report.kernel_names);
    string_list_free(&state.started_logs);
    string_list_free(&state.exported);
    return (int)(status == NVPROF_OK && state.has_failed ? NVPROF_INTERNAL_ERROR : status);
}
