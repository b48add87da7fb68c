/* `warpwatch nvprof`. */
#pragma once

/* nvprof's words are its own. Returns the exit status. */
int nvprof_execute(const char *const *words);
