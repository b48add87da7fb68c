/* From addresses in a module to its functions and lines. */
#pragma once

#include "base/result.h"

/* Sets each key of `addresses`, as in "0x1f", to its frames, with the innermost inlined one first.
 * Each has a `symbol`, and with debug information a `file` and a `line`. An address gets none if
 * addr2line cannot tell. */
void symbols_look_up(const char *module, json_t *addresses);

/* Whether a frame is in the code that a compiler writes for launching a kernel. */
bool symbols_frame_is_stub(const json_t *frame);

/* Whether a frame is that of a header-only library, of the runtime or of a launch's stub. `library`
 * is set for one that launches its own kernels. */
bool symbols_frame_is_foreign(const json_t *frame, const char **library);
