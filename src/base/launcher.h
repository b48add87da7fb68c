/* What mpirun or srun says about this process. */
#pragma once

#include <stddef.h>

typedef struct shard {
    size_t index;
    size_t count;
} shard;

/* The rank and the number of ranks: 0 of 1 with no launcher. */
shard launcher_rank(void);

/* -1 if the variable is not set. */
long environment_number(const char *name);
