/* `warpwatch nvprof`. */
#ifndef CLI_CMD_NVPROF_H
#define CLI_CMD_NVPROF_H

/* nvprof's words are its own. Returns the exit status. */
int nvprof_execute(const char *const *words);

#endif
