/* `warpwatch tune`. */
#include "cli/cli.h"

const command tune_command = {
    .name = "tune",
    .operands = "FILE.cu [NAME=VALUE...] [--try NAME=VALUES...] [OPTION...]",
    .summary = "search for the fastest configuration that is right",
    .details =
        "Checks and times each configuration. A name to try is block, block.x, grid and the like, "
        "a\n"
        "parameter, a template argument, a macro or a constant of the file. Its values are a list\n"
        "(8,16,32), doubling (32..1024) or stepping (1..9:2). With no --try it tunes the block "
        "size.\n"
        "Arguments are as for `warpwatch run`. With --results and no file, it merges what is "
        "there.\n",
    .examples = "  warpwatch tune add.cu -n 16Mi\n"
                "  warpwatch tune gemm.cu n=1024 -n n*n --try TILE=8..32 --block TILE,TILE --grid "
                "n/TILE,n/TILE\n"
                "  mpirun warpwatch tune gemm.cu --results out && warpwatch tune --results out\n",
    .place = FOR_TUNE,
    .work = workflow_tune,
};
