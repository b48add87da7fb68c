/* The checker's process. */
#ifndef CHECK_SERVE_H
#define CHECK_SERVE_H

/* The first argument with which the program runs as the checker. */
#define CHECKER_COMMAND "--checker"

/* Returns its exit status. */
int checker_serve(void);

#endif
