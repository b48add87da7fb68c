/* The public result, as this folder sees it. */
#ifndef API_RESULT_H
#define API_RESULT_H

#include "commands/commands.h"

#include <warpwatch/result.h>

/* Takes the document's reference, also on failure. */
ww_status result_publish(command_result finished, ww_result **result);

#endif
