/* Proving that a capture can stand for the launch that it was made from. */
#pragma once

#include "commands/commands.h"

/* Runs the capture that the request names, once, and fails with the reason unless that gives every
 * byte that the program got. With a `proven_folder`, it then saves the capture there, changed so
 * that a kernel which leaves an output unwritten cannot pass. */
ww_status replay_prove(const workflow_host *host, const command_request *replayed,
                       bool passes_texture, const char *proven_folder);
