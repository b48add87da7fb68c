/* The public result, as this folder sees it. */
#pragma once

#include "commands/commands.h"

#include <warpwatch/result.h>

/* Takes the document's reference, also on failure. */
ww_status result_publish(command_result finished, ww_result **result);
