/* The sizes of blocks that host code has from malloc(), so that a copy past one is found. */
#pragma once

#include "program/cudart/checks/sites.h"

/* NULL is ignored. These two take no lock. */
void host_blocks_add(void *start, size_t size_bytes);
void host_blocks_remove(const void *start);

/* Logs a copy that begins at the start of a block and leaves it. The checks are locked. */
void host_blocks_check_copy(const operation *copy);
