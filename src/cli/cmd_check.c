/* `warpwatch check`. */
#include "cli/cli.h"

const command check_command = {
    .name = "check",
    .operands = "FILE.cu [NAME=VALUE...] [OPTION...]",
    .summary = "find a kernel's bugs, with no GPU",
    .details =
        "Runs the kernel on the CPU and watches every access. It reports accesses out of bounds,\n"
        "races and unwritten reads in shared memory, divergent barriers and deadlocks, and exits\n"
        "with 1 if there is one. Uncoalesced accesses are advice.\n"
        "\n"
        "The job is described as for `run`. A large grid is sampled for --max-time (default 10).\n",
    .examples = "  warpwatch check add.cu -n 1000\n"
                "  warpwatch check reduce.cu --block 128 --shared 4*block\n",
    .place = FOR_CHECK,
    .work = &check_workflow,
};
