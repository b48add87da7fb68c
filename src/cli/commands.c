/* The list of commands, and the help that stands above them. */
#include "cli/cli.h"

const command *const commands[] = {
    &run_command,     &check_command,   &explain_command, &tune_command,
    &compare_command, &profile_command, &devices_command, NULL};

const char overall_examples[] = "  warpwatch run add.cu -n 16Mi\n"
                                "  warpwatch explain lyapunov.cu --block 1\n"
                                "  warpwatch profile --explain python3 train.py\n";

void commands_show_usage(FILE *stream)
{
    fputs("warpwatch checks and times CUDA kernels, on a GPU or on the CPU, and measures what\n"
          "would make them faster. Running a kernel runs its code with your rights.\n\n"
          "usage: warpwatch COMMAND [ARGUMENT...]\n\n",
          stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-10s %s\n", (*each)->name, (*each)->summary);
    fprintf(stream, "  %-10s %s\n", "nvprof", "profile with nvprof's options and formats");
    fprintf(stream, "\nExamples:\n%s", overall_examples);
    fputs("\n`warpwatch COMMAND --help` and `man warpwatch` say more. `warpwatch --version` gives\n"
          "the version.\n",
          stream);
}
