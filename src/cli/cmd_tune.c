/* `warpwatch tune`. */
#include "cli/cli.h"

const command tune_command = {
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
