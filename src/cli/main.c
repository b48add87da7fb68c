/* Choosing the command. */
#include "check/checker.h"
#include "cli/cli.h"
#include "trial/worker.h"

#include <stdio.h>
#include <string.h>

static const command *const commands[] = {&run_command,    &check_command,   &explain_command,
                                          &tune_command,   &compare_command, &profile_command,
                                          &devices_command};

static void show_usage(FILE *stream)
{
    fputs("warpwatch checks and times CUDA kernels, on a GPU or on the CPU.\n\n"
          "usage: warpwatch COMMAND [ARGUMENT...]\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(stream, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
    fprintf(stream, "  %-10s %s\n", "nvprof", "profile with nvprof's options and formats");
    fputs("\n`warpwatch COMMAND --help` says more, and `warpwatch --version` gives the version.\n",
          stream);
}

static int fail_unknown(const char *word)
{
    string_list names = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        string_list_add(&names, "%s", commands[i]->name);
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

int main(int argument_count, char **arguments)
{
    if (argument_count > 0 && string_equal(basename(arguments[0]), "nvprof")) {
        janitor_start();
        return nvprof_execute((const char *const *)arguments + 1);
    }
    if (argument_count < 2) {
        show_usage(stderr);
        return 2;
    }
    const char *first = arguments[1];
    if (string_equal(first, WORKER_COMMAND))
        return worker_serve(arguments[2]);
    if (string_equal(first, CHECKER_COMMAND))
        return checker_serve();
    if (string_equal(first, "--help") || string_equal(first, "-h") || string_equal(first, "help")) {
        show_usage(stdout);
        return 0;
    }
    if (string_equal(first, "--version")) {
        printf("warpwatch %s\n", ww_version());
        return 0;
    }
    janitor_start();
    if (string_equal(first, "nvprof"))
        return nvprof_execute((const char *const *)arguments + 2);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (string_equal(first, commands[i]->name))
            return command_execute(commands[i], (const char *const *)arguments + 2);
    return fail_unknown(first);
}
