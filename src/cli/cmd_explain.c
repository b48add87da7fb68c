/* `warpwatch explain`. */
#include "cli/cli.h"

const command explain_command = {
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
