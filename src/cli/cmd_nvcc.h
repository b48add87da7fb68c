/* `warpwatch nvcc`, which is also the command when it is invoked as `nvcc`. */
#pragma once

/* Returns the exit status. With --run it becomes the program, and does not return. */
int nvcc_execute(const char *const *words);

void nvcc_show_help(void);
