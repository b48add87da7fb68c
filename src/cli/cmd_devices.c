/* `warpwatch devices`. */
#include "cli/cli.h"

const command devices_command = {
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
