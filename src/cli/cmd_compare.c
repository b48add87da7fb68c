/* `warpwatch compare`. */
#include "cli/cli.h"

const command compare_command = {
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
