/* Attending a program from `warpwatch nvcc --check`, which has handed itself over at its start. It
 * is the user's own test, so it has their files, input and terminal, and no limits. */
#include "cli/checked_program.h"

#include "base/process.h"
#include "cli/execute.h"
#include "cli/terminal.h"
#include "commands/check_program.h"
#include "program/run/handover.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const double endless_budget_s = 1e9;

static pid_t program;

static void pass_on(int signal_number)
{
    kill(program, signal_number);
}

static ww_status run_to_end(const char *const *words, int log, program_ending *ended)
{
    char descriptor[16];
    FORMAT(descriptor, "%d", log);
    void (*on_child)(int) = signal(SIGCHLD, SIG_DFL);
    program = fork();
    if (program < 0)
        return FAIL(WW_ERROR_DEVICE, "cannot start %s: %s", words[0], strerror(errno));
    if (program == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        signal(SIGCHLD, on_child);
        if (fcntl(log, F_SETFD, 0) == 0 && setenv(PROGRAM_LOG_VARIABLE, descriptor, true) == 0 &&
            setenv(SUPERVISED_VARIABLE, "1", true) == 0)
            execv(words[0], (char *const *)words + 1);
        fprintf(stderr, "error: cannot start %s: %s\n", words[0], strerror(errno));
        _exit(127);
    }
    /* A terminal sends these two to the program as well. The findings so far are still shown. */
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGTERM, pass_on);
    signal(SIGHUP, pass_on);
    int status = process_wait(program);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    program_ending_take_status(ended, status);
    return WW_OK;
}

int checked_program_attend(const char *const *words)
{
    if (!words[0] || !words[1])
        return terminal_fail(FAIL(WW_ERROR_ARGUMENT, "only a checked program gives this command"));
    command_context context;
    program_check check = {0};
    program_ending ended = {0};
    ww_status status = context_create(&(workflow_host){0}, "check", &context);
    if (status == WW_OK)
        status = program_check_create(endless_budget_s, &check);
    if (status == WW_OK)
        status = run_to_end(words, check.descriptor, &ended);
    if (status == WW_OK)
        check_program_report(&context, &check, words[1], NULL, &ended);
    int exit_status = findings_have_error(&context.findings) ? COMMAND_FAILED : ended.exit_status;
    program_check_free(&check);

    json_t *result = NULL;
    status = context_finish(&context, status, &result);
    if (status == WW_OK) {
        fputs("\n", stderr);
        command_show_beside_program(&(command_request){0}, result);
    }
    json_decref(result);
    return status == WW_OK ? exit_status : terminal_fail(status);
}
