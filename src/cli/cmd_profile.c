/* `warpwatch profile`. */
#include "cli/cmd_profile.h"

#include "base/launcher.h"
#include "base/own_folder.h"
#include "cli/execute.h"
#include "cli/terminal.h"
#include "load/destinations.h"
#include "profile/analyse/lanes.h"
#include "profile/analyse/summary.h"
#include "profile/export/chrome_trace.h"
#include "profile/record/name_pattern.h"
#include "profile/replay/explaining.h"
#include "profile/store/saved.h"
#include "profile/store/spools.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct profiling {
    command_request *asked;
    bool is_live; /* a program runs, rather than saved files being read */
    string_list arguments;
    recording run;
    store *profile;
    json_t *result;
    finding_list findings;
    int exit_status;
} profiling;

/* The ranks of a job would overwrite each other's files. */
static ww_status name_for_process(profiling *task, option output, const char *given)
{
    if (!given)
        return WW_OK;
    shard rank = launcher_rank();
    text name = {0};
    text pattern = {0};
    bool is_unique = strstr(given, "%r") || strstr(given, "%p") || strstr(given, "%q");
    if (task->is_live && rank.count > 1 && !is_unique && !file_is_stream(given)) {
        const char *extension = strrchr(basename(given), '.');
        extension = extension ? extension : given + strlen(given);
        text_printf(&pattern, "%.*s.%%r%s", (int)(extension - given), given, extension);
    }
    ww_status status = name_pattern_expand(pattern.size ? pattern.data : given, getpid(), 'r',
                                           (long long)rank.index, &name);
    task->run.frees_output |= output != OPTION_TO && string_equal(text_string(&name), "-");
    if (status == WW_OK && !string_equal(text_string(&name), given))
        status = request_add(task->asked, output, text_string(&name));
    text_free(&pattern);
    text_free(&name);
    return status;
}

static ww_status prepare_outputs(profiling *task)
{
    const command_request *asked = task->asked;
    if (task->is_live)
        WW_TRY(name_for_process(task, OPTION_TO, asked->capture_folder));
    WW_TRY(name_for_process(task, OPTION_OUTPUT, asked->profile_path));
    if (task->run.frees_output)
        return FAIL(WW_ERROR_ARGUMENT, "-o needs a file: SQLite cannot go to standard output");
    WW_TRY(name_for_process(task, OPTION_TRACE, asked->trace_path));
    WW_TRY(name_for_process(task, OPTION_JSON, asked->json_path));
    WW_TRY(name_for_process(task, OPTION_CSV, asked->csv_path));
    WW_TRY(name_for_process(task, OPTION_HTML, asked->html_path));
    return destinations_check(asked, FOR_PROFILE);
}

static ww_status prepare_program(profiling *task)
{
    enum { START_OFF = 1 };
    const setting *from_start = task->asked->from_start;
    if (!task->asked->operands)
        return FAIL(WW_ERROR_ARGUMENT, "name a program to run, or a saved profile with -i");
    if (from_start && from_start->choice == NO_CHOICE)
        return FAIL(WW_ERROR_ARGUMENT, "--from-start is `on` or `off`, not `%s`",
                    from_start->value);
    for (const setting *word = task->asked->operands; word; word = word->next)
        string_list_add(&task->arguments, "%s", word->value);
    task->run = (recording){string_list_view(&task->arguments),
                            {.flags = AGENT_TRACES_ALL | AGENT_TAKES_SITES},
                            .follows_children = true};
    if (from_start && from_start->choice == START_OFF)
        task->run.settings.flags |= AGENT_STARTS_PAUSED | AGENT_OBEYS_STOP;
    return string_list_status(&task->arguments);
}

/* In the order given, with -i or without. */
static ww_status load_files(store *profile, const command_request *asked)
{
    FOR_EACH (const setting, each, *asked) {
        if (each->which != OPTION_INPUT && each->which != OPTION_OPERAND)
            continue;
        for (const setting *earlier = asked->items; earlier < each; earlier++)
            if ((earlier->which == OPTION_INPUT || earlier->which == OPTION_OPERAND) &&
                file_is_same(earlier->value, each->value))
                return FAIL(WW_ERROR_ARGUMENT, "%s is given twice", each->value);
        WW_TRY(saved_load(profile, each->value));
    }
    return WW_OK;
}

/* An output that cannot be made does not cost the others. */
static void go_on_after(profiling *task, ww_status status)
{
    if (status != WW_OK)
        task->exit_status = terminal_fail(WW_ERROR_FILE);
}

/* It starts afresh, since it is called again if the disk was full. */
static ww_status load_and_summarise(store *profile, void *context)
{
    profiling *task = context;
    json_decref(task->result);
    findings_free(&task->findings);
    task->result = result_create("profile");
    task->exit_status = 0;
    bool has_timed_out = false;
    WW_TRY(task->is_live ? spools_load(profile, &task->run, &has_timed_out)
                         : load_files(profile, task->asked));
    /* At once, so that an interrupted summary does not cost the recording. */
    if (task->asked->profile_path)
        go_on_after(task, store_save(profile, task->asked->profile_path));
    WW_TRY(summary_make(profile, task->result, &task->findings));
    return task->asked->html_path ? lanes_describe(profile, task->result) : WW_OK;
}

/* It takes a while, so the profile has been shown, and each part follows as it is ready. */
static void replay_launches(profiling *task)
{
    char worker_program[PATH_MAX];
    own_path(worker_program);
    workflow_host host = {.worker_program = worker_program, .progress = terminal_progress};
    finding_list remarks = {0};
    recorded_program program = {&host,
                                task->asked,
                                &task->run,
                                task->profile,
                                task->result,
                                &remarks,
                                command_show_beside_program};
    if (task->asked->captured_kernel)
        go_on_after(task, explaining_save(&program));
    if (task->asked->explains)
        go_on_after(task, explaining_add(&program));
    json_t *ending =
        json_pack("{s:s, s:O?}", "mode", "replays", "capture", result_at(task->result, "capture"));
    go_on_after(task, findings_describe(&remarks, ending));
    command_show_beside_program(task->asked, ending);
    json_decref(ending);
    findings_add_notes(&task->findings, &remarks);
    findings_free(&remarks);
}

static ww_status report_beside_program(profiling *task)
{
    fputs("\n", stderr);
    command_show_beside_program(task->asked, task->result);
    replay_launches(task);
    WW_TRY(findings_describe(&task->findings, task->result));
    return command_write_files(task->asked, task->result);
}

static ww_status profile_and_report(profiling *task)
{
    const command_request *asked = task->asked;
    if (task->is_live)
        WW_TRY(prepare_program(task));
    WW_TRY(prepare_outputs(task));
    WW_TRY(explaining_prepare(asked, task->is_live ? &task->run : NULL));
    /* The program inherits this process's signal dispositions, so ours wait until it has ended. */
    if (task->is_live) {
        WW_TRY(recording_make(&task->run));
        signal(SIGPIPE, SIG_IGN);
    }
    terminal_handle_signals();
    WW_TRY(store_fill(load_and_summarise, task, &task->profile));
    WW_TRY(findings_describe(&task->findings, task->result));
    go_on_after(task,
                task->is_live ? report_beside_program(task) : command_show(asked, task->result));
    if (asked->trace_path)
        go_on_after(task, chrome_trace_write(task->profile, asked->trace_path));
    return WW_OK;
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

static int execute_profile(command_request *asked)
{
    profiling task = {asked, .is_live = !asked->saved_profiles};
    ww_status status = profile_and_report(&task);
    int exit_status = status == WW_OK ? task.exit_status : terminal_fail(status);
    findings_free(&task.findings);
    json_decref(task.result);
    store_close(task.profile);
    recording_free(&task.run);
    string_list_free(&task.arguments);
    return task.run.ending != 0 ? end_as_the_program_did(task.run.ending) : exit_status;
}

const command profile_command = {
    .name = "profile",
    .operands = "[OPTION...] [--] PROGRAM [ARGUMENT...]\n"
                "       warpwatch profile [OPTION...] -i SAVED...",
    .summary = "see where a whole program's time goes",
    .details =
        "Runs any CUDA program, unchanged, with its child processes. Then it shows on standard\n"
        "error where the wall time went, the costs of each of your lines, the kernels, copies,\n"
        "API calls and NVTX ranges, and what is worth changing. The exit status is the\n"
        "program's.\n"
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
