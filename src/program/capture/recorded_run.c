/* Running a file's main() until it has made the launch that a command wants. */
#include "program/capture/recorded_run.h"

#include "program/capture/kernel_names.h"
#include "program/recording_log.h"
#include "program/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

_Static_assert((int)MOST_LOGGED_KERNELS == (int)MOST_LAUNCHED_KERNELS, "a row for each");

/* Once every kernel has a launch, how long a larger one is waited for. */
static const int64_t patience_ns = 3000000000;

/* Zeroed is empty. */
typedef struct recorded_run {
    char folder[PATH_MAX];
    shared_memory mapped;
    recording_log *log;
    program_ending ended;
} recorded_run;

static ww_status create_log(const launch_wish *wish, recorded_run *run)
{
    WW_TRY(file_make_scratch(run->folder));
    char path[PATH_MAX];
    FORMAT(path, "%s/" RECORDING_LOG_FILE, run->folder);
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (descriptor < 0 || ftruncate(descriptor, sizeof(recording_log)) != 0) {
        set_error("cannot make %s: %s", path, strerror(errno));
        close(descriptor);
        return WW_ERROR_FILE;
    }
    WW_TRY(shared_memory_map(descriptor, sizeof(recording_log), &run->mapped));
    run->log = (recording_log *)run->mapped.data;
    FORMAT(run->log->wanted, "%s", wish->kernel);
    run->log->wanted_line = wish->line;
    run->log->ranks_kernels = wish->is_ambiguous;
    return WW_OK;
}

static bool watch(void *shared, text *activity)
{
    (void)activity;
    const recording_log *log = shared;
    int64_t last_news_ns = log->last_news_ns;
    bool has_waited =
        log->has_seen_all && last_news_ns > 0 && ww_host_time_ns() - last_news_ns > patience_ns;
    return !log->is_enough && !has_waited;
}

static ww_status run_program(command_context *context, const launch_wish *wish,
                             const built_program *built, recorded_run *run)
{
    WW_TRY(create_log(wish, run));
    char assignment[PATH_MAX + sizeof RECORDING_VARIABLE];
    FORMAT(assignment, RECORDING_VARIABLE "=%s", run->folder);
    /* A launch that waited in its stream would be lost with a program that crashes. */
    const char *environment[] = {assignment, "CUDA_LAUNCH_BLOCKING=1", NULL};
    supervision settings = {.environment = environment,
                            .open_folder = run->folder,
                            .is_quiet = true,
                            .watch = watch,
                            .context = run->log};
    /* The launch may be there all the same, and the command has failed only if its own work does.
     */
    bool had_timed_out = context->has_timed_out;
    ww_status status = program_run(context, wish->file, built, settings, &run->ended);
    context->has_timed_out = had_timed_out;
    run->log->kernel_count = smaller(run->log->kernel_count, MOST_LOGGED_KERNELS);
    return status;
}

static void free_run(recorded_run *run)
{
    program_ending_free(&run->ended);
    shared_memory_free(&run->mapped);
    if (run->folder[0])
        file_remove_tree(run->folder);
    *run = (recorded_run){0};
}

/* A kernel whose only launch never ended has faulted, or has more work than any. */
static const logged_kernel *choose_kernel(const recording_log *log)
{
    const logged_kernel *chosen = NULL;
    for (const logged_kernel *each = log->kernels; each < log->kernels + log->kernel_count;
         each++) {
        if (each->threads == 0)
            continue;
        if (each->is_running && each->launch_count == 1)
            return each;
        if (!chosen || each->work > chosen->work)
            chosen = each;
    }
    return chosen;
}

static const logged_kernel *find_unfinished(const recording_log *log)
{
    for (size_t i = 0; i < log->kernel_count; i++)
        if (log->kernels[i].is_running)
            return &log->kernels[i];
    return NULL;
}

static void write_ending(const recorded_run *run, text *words)
{
    const logged_kernel *unfinished = find_unfinished(run->log);
    if (unfinished) {
        kernel_name_write(unfinished->symbol, false, words);
        text_add(words, " did not finish, and ");
    }
    text_add(words, "the program ");
    program_ending_describe(&run->ended, words);
}

static ww_status fail_without_launch(const launch_wish *wish, const recorded_run *run)
{
    const recording_log *log = run->log;
    text reason = {0};
    if (log->refusal[0] && log->refused_site.line > 0)
        text_printf(&reason, "its launch at %s:%d is refused, as on a GPU: %s",
                    log->refused_site.file, log->refused_site.line, log->refusal);
    else if (log->refusal[0])
        text_printf(&reason, "its launch is refused, as on a GPU: %s", log->refusal);
    if (reason.size == 0) {
        text_printf(&reason, "it launched no %s: ", *wish->kernel ? wish->kernel : "kernel");
        write_ending(run, &reason);
    }
    set_error("%s", text_string(&reason));
    text_free(&reason);
    return WW_ERROR_ARGUMENT;
}

static void name_kernel(const char *symbol, char name[NAME_BYTES])
{
    text written = {0};
    kernel_name_write(symbol, false, &written);
    string_format(name, NAME_BYTES, "%s", text_string(&written));
    text_free(&written);
}

static void describe_kernels(const recorded_run *run, const logged_kernel *chosen,
                             launch_origin *origin)
{
    const recording_log *log = run->log;
    origin->chosen = (size_t)(chosen - log->kernels);
    origin->kernel_count = log->kernel_count;
    bool has_lost_patience = run->ended.kind == ENDED_BY_WATCH && !log->is_enough;
    origin->is_partial = has_lost_patience || (log->ranks_kernels && !log->has_seen_all &&
                                               run->ended.kind != ENDED_BY_EXIT);
    bool is_counted = !find_unfinished(log);
    for (size_t i = 0; i < log->kernel_count; i++) {
        launched_kernel *row = &origin->kernels[i];
        name_kernel(log->kernels[i].symbol, row->name);
        row->launch_count = log->kernels[i].launch_count;
        row->work = is_counted ? log->kernels[i].work : 0;
    }
    origin->is_ranked = log->ranks_kernels;
}

static ww_status read_launch(const recorded_run *run, const logged_kernel *chosen,
                             launch_record *record)
{
    launch_origin *origin = &record->origin;
    name_kernel(chosen->symbol, origin->kernel);
    if (!chosen->is_saved)
        return FAIL(WW_ERROR_UNSUPPORTED, "its launch of %s cannot be saved: %s", origin->kernel,
                    chosen->obstacle[0] ? chosen->obstacle : "the program ended meanwhile");
    FORMAT(origin->file, "%s", chosen->site.file);
    origin->line = chosen->site.line;
    record->is_traceable = !run->log->has_unlogged_kernels && !run->ended.read.failed;
    string_list_extend(&record->input_files, string_list_view(&run->ended.read));
    WW_TRY(string_list_status(&record->input_files));
    char path[PATH_MAX];
    FORMAT(path, "%s/" RECORDING_LAUNCH_FILE, run->folder, (size_t)(chosen - run->log->kernels));
    return file_read(path, host_memory_available_bytes() / 2, &record->launch);
}

static void note_trouble(const recorded_run *run, finding_list *findings)
{
    const recording_log *log = run->log;
    if (log->refusal[0])
        findings_note(findings, "another launch of main(), at %s:%d, is refused as on a GPU: %s",
                      log->refused_site.file, log->refused_site.line, log->refusal);
    if (run->ended.kind == ENDED_BY_EXIT || run->ended.kind == ENDED_BY_WATCH)
        return;
    text words = {0};
    write_ending(run, &words);
    findings_note(findings, "after the launch was saved, %s", text_string(&words));
    text_free(&words);
}

static ww_status record_with(command_context *context, const launch_wish *wish,
                             const built_program *built, recorded_run *run, launch_record *record)
{
    WW_TRY(run_program(context, wish, built, run));
    const logged_kernel *chosen = choose_kernel(run->log);
    if (!chosen)
        return fail_without_launch(wish, run);
    describe_kernels(run, chosen, &record->origin);
    note_trouble(run, &context->findings);
    for (size_t i = 0; i < run->log->kernel_count; i++)
        record->origin.kernels[i].is_earlier = chosen->earlier_kernels >> i & 1;
    if (chosen->is_saved || chosen->obstacle[0] || !wish->is_ambiguous)
        return read_launch(run, chosen, record);

    /* Other kernels had taken the room. */
    text name = {0};
    kernel_name_write(chosen->symbol, true, &name);
    launch_wish narrow = {wish->file, wish->more_files, text_string(&name), chosen->site.line,
                          false};
    free_run(run);
    ww_status status = run_program(context, &narrow, built, run);
    if (status == WW_OK) {
        chosen = choose_kernel(run->log);
        status = chosen ? read_launch(run, chosen, record) : fail_without_launch(&narrow, run);
    }
    record->is_traceable = false;
    text_free(&name);
    return status;
}

ww_status launch_record_make(command_context *context, const launch_wish *wish,
                             launch_record *record, bool *has_run)
{
    built_program built = {0};
    recorded_run run = {0};
    ww_status status =
        program_build_loaded(context, wish->file, wish->more_files,
                             wish->is_ambiguous ? BUILD_COUNTED : BUILD_PLAIN, &built);
    *has_run = status == WW_OK;
    if (status == WW_OK)
        status = record_with(context, wish, &built, &run, record);
    free_run(&run);
    built_program_free(&built);
    return status;
}

void launch_record_free(launch_record *record)
{
    text_free(&record->launch);
    string_list_free(&record->input_files);
    memset(record, 0, sizeof *record);
}
