/* `warpwatch profile`. */
#include "base/launcher.h"
#include "base/own_folder.h"
#include "cli/cli.h"
#include "load/destinations.h"
#include "profile/analyse/lanes.h"
#include "profile/analyse/summary.h"
#include "profile/record/name_pattern.h"
#include "profile/replay/explaining.h"
#include "profile/store/sources.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const option outputs[] = {OPTION_OUTPUT, OPTION_TRACE, OPTION_JSON, OPTION_CSV, OPTION_HTML};

typedef struct profiling {
    settings *typed;
    recording *run; /* NULL when saved files are read */
    json_t *result;
    bool has_failed;
} profiling;

/* The ranks of a job would overwrite each other's files. */
static ww_status name_for_process(setting *output, bool is_live)
{
    shard rank = launcher_rank();
    const char *given = output->value;
    text name = {0};
    text pattern = {0};
    bool is_unique = strstr(given, "%r") || strstr(given, "%p") || strstr(given, "%q");
    if (is_live && rank.count > 1 && !is_unique && !file_is_stream(given)) {
        const char *extension = strrchr(basename(given), '.');
        extension = extension ? extension : given + strlen(given);
        text_printf(&pattern, "%.*s.%%r%s", (int)(extension - given), given, extension);
    }
    ww_status status = name_pattern_expand(pattern.size ? pattern.data : given, getpid(), 'r',
                                           (long long)rank.index, &name);
    text_free(&pattern);
    free(output->value);
    output->value = name.data;
    return status == WW_OK ? text_status(&name) : status;
}

static ww_status prepare_outputs(settings *typed, bool is_live, bool *uses_standard_output)
{
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        setting *output = (setting *)settings_find(typed, outputs[i]);
        if (!output)
            continue;
        WW_TRY(name_for_process(output, is_live));
        if (outputs[i] == OPTION_OUTPUT && string_equal(output->value, "-"))
            return FAIL(WW_ERROR_ARGUMENT, "-o needs a file: SQLite cannot go to standard output");
        *uses_standard_output |= string_equal(output->value, "-");
    }
    return destinations_check(typed, FOR_PROFILE);
}

static ww_status load_files(store *profile, const settings *typed)
{
    const setting *end = typed->items + typed->count;
    for (const setting *each = typed->items; each < end; each++) {
        if (each->which != OPTION_INPUT && each->which != OPTION_OPERAND)
            continue;
        for (const setting *earlier = typed->items; earlier < each; earlier++)
            if ((earlier->which == OPTION_INPUT || earlier->which == OPTION_OPERAND) &&
                file_is_same(earlier->value, each->value))
                return FAIL(WW_ERROR_ARGUMENT, "%s is given twice", each->value);
        WW_TRY(saved_load(profile, each->value));
    }
    return WW_OK;
}

static ww_status summarise(store *profile, void *context)
{
    profiling *task = context;
    bool has_timed_out = false;
    WW_TRY(task->run ? spools_load(profile, task->run, &has_timed_out)
                     : load_files(profile, task->typed));
    /* At once, so that an interrupted summary does not cost the recording. */
    const char *saved = settings_value(task->typed, OPTION_OUTPUT);
    task->has_failed = saved && store_save(profile, saved) != WW_OK && terminal_fail(WW_ERROR_FILE);
    json_decref(task->result);
    WW_TRY(summary_make(profile, &task->result));
    return settings_find(task->typed, OPTION_HTML) ? lanes_describe(profile, task->result) : WW_OK;
}

/* Returns whether a capture that was asked for is missing. */
static bool replay_launches(const profiling *task)
{
    char program[PATH_MAX];
    own_path(program);
    workflow_host host = {program, terminal_progress};
    bool has_failed = settings_find(task->typed, OPTION_CAPTURE) &&
                      explaining_save(&host, task->typed, task->run, task->result) != WW_OK &&
                      terminal_fail(WW_ERROR_ARGUMENT);
    if (settings_find(task->typed, OPTION_EXPLAIN))
        explaining_add(&host, task->typed, task->run, task->result);
    return has_failed;
}

/* An output that cannot be written does not cost the others. Returns the exit status. */
static int report_on(settings *typed, recording *run)
{
    terminal_handle_signals();
    if (run)
        signal(SIGPIPE, SIG_IGN);
    profiling task = {typed, run, NULL, false};
    store *profile;
    ww_status status = store_fill(summarise, &task, &profile);
    if (status == WW_OK)
        task.has_failed |= replay_launches(&task);
    int exit_status = status != WW_OK ? terminal_fail(status) : task.has_failed ? 2 : 0;
    const char *trace = settings_value(typed, OPTION_TRACE);
    if (status == WW_OK && command_show(typed, task.result, run != NULL) != WW_OK)
        exit_status = terminal_fail(WW_ERROR_FILE);
    if (status == WW_OK && trace && trace_write(profile, trace) != WW_OK)
        exit_status = terminal_fail(WW_ERROR_FILE);
    json_decref(task.result);
    store_close(profile);
    return exit_status;
}

static ww_status read_start(const settings *typed, int64_t *flags)
{
    const char *choice = settings_value(typed, OPTION_FROM_START);
    *flags = AGENT_TRACES_ALL;
    if (choice && string_equal(choice, "off"))
        *flags |= AGENT_STARTS_PAUSED | AGENT_OBEYS_STOP;
    else if (choice && !string_equal(choice, "on"))
        return FAIL(WW_ERROR_ARGUMENT, "--from-start is `on` or `off`, not `%s`", choice);
    return WW_OK;
}

static ww_status record(settings *typed, recording *run)
{
    if (!run->arguments[0])
        return FAIL(WW_ERROR_ARGUMENT, "name a program to run, or a saved profile with -i");
    WW_TRY(read_start(typed, &run->settings.flags));
    setting *folder = (setting *)settings_find(typed, OPTION_TO);
    if (folder)
        WW_TRY(name_for_process(folder, true));
    WW_TRY(prepare_outputs(typed, true, &run->frees_output));
    WW_TRY(explaining_prepare(typed, run));
    return recording_make(run);
}

static int end_as_the_program_did(int ending)
{
    if (WIFEXITED(ending))
        return WEXITSTATUS(ending);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(ending), SIG_DFL);
    raise(WTERMSIG(ending));
    return 128 + WTERMSIG(ending);
}

static int profile_program(settings *typed)
{
    string_list arguments = {0};
    for (const setting *word = NULL; (word = settings_next(typed, OPTION_OPERAND, word));)
        string_list_add(&arguments, "%s", word->value);
    recording run = {.arguments = string_list_view(&arguments), .follows_children = true};
    /* The program inherits this process's signal dispositions, so ours wait until it has ended. */
    ww_status status = record(typed, &run);
    int failure = status == WW_OK ? report_on(typed, &run) : terminal_fail(status);
    recording_free(&run);
    string_list_free(&arguments);
    return run.ending != 0 ? end_as_the_program_did(run.ending) : failure;
}

static int execute_profile(settings *typed)
{
    if (!settings_find(typed, OPTION_INPUT))
        return profile_program(typed);
    bool uses_standard_output = false;
    ww_status status = prepare_outputs(typed, false, &uses_standard_output);
    if (status == WW_OK)
        status = explaining_prepare(typed, NULL);
    return status == WW_OK ? report_on(typed, NULL) : terminal_fail(status);
}

const command profile_command = {
    .name = "profile",
    .operands = "[OPTION...] [--] PROGRAM [ARGUMENT...]\n"
                "       warpwatch profile [OPTION...] -i SAVED...",
    .summary = "see where a whole program's time goes",
    .details =
        "Runs any CUDA program, unchanged, with its child processes. Then it shows on standard\n"
        "error where the wall time went, the kernels, copies, API calls and NVTX ranges, and what\n"
        "is worth changing. The exit status is the program's.\n"
        "\n"
        "--explain also captures a launch of each costly kernel, replays it, and measures what\n"
        "would make it faster: launch shapes, and with --source the source's fixes too. --capture\n"
        "saves a launch as a folder that run, explain, tune and compare take in place of a file.\n"
        "\n"
        "In a FILE, %r is the MPI or Slurm rank, %p a process id, %h the host and %q{NAME} a\n"
        "variable. Where names would clash, each rank adds its number to the name.\n",
    .examples = "  warpwatch profile ./simulate --steps 100\n"
                "  warpwatch profile --trace timeline.json python3 train.py\n"
                "  warpwatch profile --explain --source kernels.cu ./simulate\n"
                "  warpwatch profile --capture orbit --to launch ./simulate\n"
                "  mpirun -n 4 warpwatch profile -o rank%r.db ./solver\n"
                "  warpwatch profile -i rank*.db\n",
    .place = FOR_PROFILE,
    .execute = execute_profile,
};
