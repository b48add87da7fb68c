/* Choosing the command. */
#include "check/serve.h"
#include "cli/checked_program.h"
#include "cli/cleanup_process.h"
#include "cli/cmd_nvcc.h"
#include "cli/cmd_nvprof.h"
#include "cli/commands.h"
#include "cli/execute.h"
#include "cli/terminal.h"
#include "program/device/serve.h"
#include "program/run/handover.h"
#include "source/tokens.h"
#include "trial/serve.h"

#include <stdio.h>
#include <string.h>

static int fail_unknown(const char *word)
{
    string_list names = {0};
    for (const command *const *each = commands; *each; each++)
        string_list_add(&names, "%s", (*each)->name);
    string_list_add(&names, "nvcc");
    string_list_add(&names, "nvprof");
    const char *nearest = string_nearest(word, &names);
    if (string_ends(word, ".cu"))
        set_error("a command comes first, as in: warpwatch run %s", word);
    else if (nearest)
        set_error("unknown command `%s`; did you mean `%s`?", word, nearest);
    else
        set_error("unknown command `%s`; warpwatch --help lists them", word);
    string_list_free(&names);
    return terminal_fail(WW_ERROR_ARGUMENT);
}

static int execute_named(const char *name, const char *const *words)
{
    if (string_equal(name, "nvcc"))
        return nvcc_execute(words);
    if (string_equal(name, "nvprof"))
        return nvprof_execute(words);
    const command *chosen = command_named(name);
    return chosen ? command_execute(chosen, words) : fail_unknown(name);
}

int main(int argument_count, char **arguments)
{
    if (argument_count > 0 && string_is_any(basename(arguments[0]), "nvcc nvprof")) {
        cleanup_process_start();
        return execute_named(basename(arguments[0]), (const char *const *)arguments + 1);
    }
    if (argument_count < 2) {
        commands_show_usage(stderr);
        return 2;
    }
    const char *first = arguments[1];
    if (string_equal(first, WORKER_COMMAND))
        return worker_serve(arguments[2]);
    if (string_equal(first, CHECKER_COMMAND))
        return checker_serve();
    if (string_equal(first, DEVICE_COMMAND) && argument_count == 3)
        return device_serve(arguments[2]);
    if (string_equal(first, CHECKED_PROGRAM_COMMAND))
        return checked_program_attend((const char *const *)arguments + 2);
    if (string_equal(first, "--help") || string_equal(first, "-h") || string_equal(first, "help")) {
        if (argument_count > 2)
            return execute_named(arguments[2], (const char *const[]){"--help", NULL});
        commands_show_usage(stdout);
        return 0;
    }
    if (string_equal(first, "--version")) {
        printf("warpwatch %s\n", ww_version());
        return 0;
    }
    cleanup_process_start();
    return execute_named(first, (const char *const *)arguments + 2);
}
