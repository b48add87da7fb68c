/* The child that removes the command's temporary files. */
#pragma once

/* From now on no temporary file outlives this process. Call it before any thread starts. */
void cleanup_process_start(void);
