/* The commands, each with its help and its workflow, and the help that stands above them. */
#include "cli/commands.h"

#include "cli/cmd_profile.h"

static const command run_command = {
    .name = "run",
    .operands = "FILE.cu [NAME=VALUE...] [OPTION...]",
    .summary = "check and time a kernel",
    .details =
        "Compiles one kernel of the file, launches it once, checks the result, and times it.\n"
        "Host code is ignored. FILE may also be - for standard input, a .ptx or .cubin file, or\n"
        "a folder from `profile --capture`.\n"
        "\n"
        "NAME is a parameter, a struct's field, or a __constant__ or __device__ variable. VALUE "
        "is\n"
        "  a number   1000, 0.5, 1e6, 2^24, 4k, 16Mi, true, or arithmetic such as rows*cols\n"
        "  a fill     zeros, ones, full:V, iota[:START:STEP], linspace:A:B, uniform[:A:B] or\n"
        "             normal[:MEAN:SD], each with an optional @COUNT\n"
        "  other data a list (1,2,1), another array (same:in), or a .npy, .csv or .txt file\n"
        "An array that is not named gets -n random elements. A comment `// warpwatch: ...` in\n"
        "the file can hold the same words.\n",
    .examples = "  warpwatch run add.cu -n 16Mi\n"
                "  warpwatch run --list program.cu\n"
                "  warpwatch run --compile-only --arch sm_80 program.cu\n"
                "  warpwatch run add.cu a=iota b=ones -n 8 --print c\n"
                "  warpwatch run blur.cu in=photo.npy w=640 h=480 --block 16,16 --grid w/16,h/16\n",
    .place = FOR_RUN,
    .work = &run_workflow,
};

static const command check_command = {
    .name = "check",
    .operands = "FILE.cu [MORE...] [NAME=VALUE...] [OPTION...] [-- ARG...]",
    .summary = "find the bugs of a program or a kernel, with no GPU",
    .details =
        "Runs the program's main() on the CPU, and watches every call and every access. It "
        "reports\n"
        "accesses out of bounds, races, reads of unwritten or freed memory, mixed-up pointers,\n"
        "ignored failures, missing waits and bad barriers. It exits with 1 if there is one, or if\n"
        "the program fails. The program's input is empty, and its writes go to a scratch copy.\n"
        "\n"
        "With no main(), with --no-main, or with a launch described as for `run`, it checks one\n"
        "kernel alone. A large grid is sampled for --max-time (default 10).\n",
    .examples = "  warpwatch check program.cu\n"
                "  warpwatch check main.cu kernels.cu -- input.txt 512\n"
                "  warpwatch check add.cu -n 1000\n"
                "  warpwatch check reduce.cu --block 128 --shared 4*block\n",
    .place = FOR_CHECK,
    .work = &check_workflow,
};

static const command explain_command = {
    .name = "explain",
    .operands = "FILE.cu [NAME=VALUE...] [OPTION...]",
    .summary = "try fixes, and report what each one gains",
    .details =
        "Finds what may make a kernel slow, then applies, checks and times combinations of fixes.\n"
        "The source is never changed. With no GPU it lists the findings, not measured.\n"
        "Arguments are as for `warpwatch run`.\n",
    .examples = "  warpwatch explain lyapunov.cu --block 1\n"
                "  warpwatch explain lyapunov.cu --patch fixes.diff --allow-rounding\n",
    .place = FOR_EXPLAIN,
    .work = &explain_workflow,
};

static const command tune_command = {
    .name = "tune",
    .operands = "FILE.cu [NAME=VALUE...] [--try NAME=VALUES...] [OPTION...]",
    .summary = "search for the fastest configuration that is right",
    .details =
        "Checks and times each configuration. A name to try is block, block.x, grid and the\n"
        "like, a parameter, a template argument, a macro or a constant of the file. Its values\n"
        "are a list (8,16,32), doubling (32..1024) or stepping (1..9:2). With no --try it tunes\n"
        "the block size. With --results and no file, it merges what is there.\n"
        "Arguments are as for `warpwatch run`.\n",
    .examples = "  warpwatch tune add.cu -n 16Mi\n"
                "  warpwatch tune lyapunov.cu --try block=32..1024 --budget 10\n"
                "  mpirun -n 4 warpwatch tune matrix_product.cu --results out\n"
                "  warpwatch tune --results out\n",
    .place = FOR_TUNE,
    .work = &tune_workflow,
};

static const command compare_command = {
    .name = "compare",
    .operands = "A.cu[:KERNEL] B.cu[:KERNEL]... [NAME=VALUE...] [OPTION...]",
    .summary = "time kernels side by side, or compare saved runs",
    .details =
        "Runs the kernels in turn on the same inputs, checks their outputs against the first's,\n"
        "and gives each one's time over the first's, with a 95% interval. Entries share arrays\n"
        "by name, else by position, and may carry their own words. They may also be files from\n"
        "`run --json`. Arguments are as for `warpwatch run`.\n",
    .examples = "  warpwatch compare sum.cu:naive 'sum.cu:tiled --block 128' -n 16Mi\n"
                "  warpwatch compare old.cu new.cu --sweep n=1Ki..16Mi\n"
                "  warpwatch compare old.json new.json --fail-slower 5%\n",
    .place = FOR_COMPARE,
    .work = &compare_workflow,
};

static const command devices_command = {
    .name = "devices",
    .operands = "[OPTION...]",
    .summary = "list the devices, their ceilings and the CUDA libraries",
    .details =
        "Lists each GPU and the CPU with the best rates measured on them, and says which CUDA\n"
        "libraries were found, or where they were sought. Ceilings are measured once and kept.\n",
    .examples = "  warpwatch devices\n"
                "  warpwatch devices --refresh --json -\n",
    .place = FOR_DEVICES,
    .work = &devices_workflow,
};

const command *const commands[] = {
    &run_command,     &check_command,   &explain_command, &tune_command,
    &compare_command, &profile_command, &devices_command, NULL};

const char overall_examples[] = "  warpwatch run add.cu -n 16Mi\n"
                                "  warpwatch explain lyapunov.cu --block 1\n"
                                "  warpwatch profile --explain python3 train.py\n";

const command *command_named(const char *name)
{
    const command *const *each = commands;
    while (*each && !string_equal(name, (*each)->name))
        each++;
    return *each;
}

void commands_show_usage(FILE *stream)
{
    fputs("warpwatch checks and times CUDA kernels, on a GPU or on the CPU, and measures what\n"
          "would make them faster. Running a kernel runs its code with your rights.\n\n"
          "usage: warpwatch COMMAND [ARGUMENT...]\n\n",
          stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-10s %s\n", (*each)->name, (*each)->summary);
    fprintf(stream, "  %-10s %s\n", "nvcc",
            "build a whole CUDA program for the CPU, with nvcc's options");
    fprintf(stream, "  %-10s %s\n", "nvprof", "profile with nvprof's options and formats");
    fprintf(stream, "\nExamples:\n%s", overall_examples);
    fputs("\n`warpwatch COMMAND --help` and `man warpwatch` say more. `warpwatch --version` gives\n"
          "the version.\n",
          stream);
}
