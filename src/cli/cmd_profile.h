/* `warpwatch profile`. */
#pragma once

#include "cli/execute.h"

extern const command profile_command;
