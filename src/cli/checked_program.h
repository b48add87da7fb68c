/* Attending a program from `warpwatch nvcc --check`, which has handed itself over at its start. */
#pragma once

/* `words` are its executable and then its arguments, from its own name on. Returns 1 if an error
 * was found, and otherwise the program's exit status. */
int checked_program_attend(const char *const *words);
