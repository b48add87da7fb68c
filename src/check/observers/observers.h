/* The engine's observers, each of which is one file of this folder. */
#pragma once

#include "check/block_runner.h"

/* What an unset local variable is filled with: a huge negative number in every type. */
enum { UNSET_FILL = 0xfe };

extern const observer barriers_observer;
extern const observer bounds_observer;
extern const observer counts_observer;
extern const observer races_observer;
extern const observer stream_races_observer;
extern const observer subscripts_observer;
extern const observer undo_log_observer;
extern const observer unset_locals_observer;
extern const observer unwritten_global_observer;
extern const observer unwritten_shared_observer;
extern const observer write_digest_observer;
