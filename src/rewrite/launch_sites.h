/* Giving a new grid and block to the places where a file launches a kernel. */
#pragma once

#include "rewrite/launch_formula.h"
#include "source/edits.h"

typedef struct left_site {
    int line;
    const char *reason;
} left_site;

/* Zeroed is empty. The owner frees the items of `left`. */
typedef struct launch_sites {
    size_t edited_count;
    LIST(left_site) left; /* those that may be the kernel's, and keep their launch */
} launch_sites;

/* Edits each `kernel<<<grid, block, ...>>>(arguments)` of the entry of a slice that was read as it
 * is. The edits are of the slice's text. */
ww_status launch_sites_edit(const source_slice *slice, const kernel_signature *signature,
                            const launch_formula *launch, edit_list *edits, launch_sites *sites);
