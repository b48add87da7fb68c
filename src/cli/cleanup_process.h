/* The child that removes the command's temporary files. */
#ifndef CLI_CLEANUP_PROCESS_H
#define CLI_CLEANUP_PROCESS_H

/* From now on no temporary file outlives this process. Call it before any thread starts. */
void cleanup_process_start(void);

#endif
