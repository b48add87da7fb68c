/* The blocks that wait to be run again, because they read an unset variable. */
#pragma once

#include "check/block_runner.h"

/* In a runner's `overwritten`, this follows the bytes that a write replaced. */
typedef struct undo_entry {
    unsigned char *address;
    size_t size_bytes;
} undo_entry;

typedef struct replay {
    replay_verdict *verdict; /* in the log */
    uint64_t block;
    text overwritten;
} replay;

/* At the end of a block. Only the first for each variable counts. Any thread may call this. */
void replay_request(const block_runner *runner, uint32_t declaration);

bool replay_is_wanted(void);

/* While one is wanted. The caller frees its `overwritten`. */
replay replay_take(void);
