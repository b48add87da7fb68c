/* Cycles a block, for any kernel: stamps added to its PTX, and their statistics. */
#pragma once

#include "base/result.h"
#include "source/signature/signature.h"

/* One for each block, zeroed before the launch. As in stamp_exit.ptx. */
typedef struct block_stamp {
    uint64_t inverse_start;
    uint64_t end;
    uint64_t multiprocessor;
} block_stamp;

/* Appends the module with a kernel that takes one more parameter: a pointer to the stamps. The
 * stamps slow it down, so its time means nothing. */
ww_status block_clocks_instrument(const char *module, const kernel_signature *signature,
                                  text *stamped);

ww_status block_clocks_describe(const block_stamp *stamps, size_t count, json_t **described);
