/* The program's side of its device process, which starts with the first message. */
#pragma once

#include "base/file.h"
#include "base/text.h"
#include "program/cudart/records.h"

/* Makes and maps the arena, once. *writable is a second mapping of it, in which all is open. */
cudaError_t connection_open_arena(char **writable);

/* Sends up to three parts as one message, and waits for the reply unless that is NULL. If the
 * process has ended, as by a kernel's fault, the error is sticky. */
cudaError_t connection_ask(message_kind kind, const byte_span *parts, size_t part_count,
                           void *reply, size_t reply_bytes);

/* Writes what kernels have printed to the program's stdout. */
void connection_show_output(void);

/* Ends the process, if there is one. */
void connection_end(void);

/* In the child of a fork, which must not keep the process alive. */
void connection_abandon(void);

/* Where the warpwatch command should be, as seen from this library. */
void connection_find_command(char path[PATH_MAX]);
