/* The checker's process. */
#pragma once

/* The first argument with which the program runs as the checker. */
#define CHECKER_COMMAND "--checker"

/* Returns its exit status. */
int checker_serve(void);
