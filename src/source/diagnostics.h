/* Compilers' messages, retold with the user's own file, line and text. */
#ifndef SOURCE_DIAGNOSTICS_H
#define SOURCE_DIAGNOSTICS_H

#include "source/source.h"

/* The file name given to code that warpwatch generates. */
#define GENERATED_FILE "<warpwatch>"

/* Sets the message from the log of NVRTC, g++ or clang, and returns WW_ERROR_COMPILE. */
ww_status diagnostics_fail(const source_input *input, const char *log);

/* Adds a line for each comment whose final backslash swallowed the next line, and for each -D that
 * the code overrides. The second kind ends in OVERRIDDEN_FORMAT. */
void diagnostics_list_surprises(const source_input *input, const char *log, text *warnings);
#define OVERRIDDEN_FORMAT "defines %.*s again, so the value given for it has no effect\n"

/* Fails if no GPU would build a kernel with that much static shared memory. */
ww_status diagnostics_check_static_shared(size_t size_bytes);

#endif
