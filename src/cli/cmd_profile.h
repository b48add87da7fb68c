/* `warpwatch profile`. */
#ifndef CLI_CMD_PROFILE_H
#define CLI_CMD_PROFILE_H

#include "cli/execute.h"

extern const command profile_command;

#endif
