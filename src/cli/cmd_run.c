/* `warpwatch run`. */
#include "cli/cli.h"

const command run_command = {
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
