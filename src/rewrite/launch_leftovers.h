/* The variables that served only a launch's old grid and block, of which a compiler would warn. */
#pragma once

#include "source/edits.h"
#include "source/slice/slice.h"

typedef LIST(token_range) token_range_list;

/* Removes the local declarations that nothing but the code in *removed uses, and adds them to it.
 */
ww_status launch_leftovers_remove(const source_slice *slice, token_range_list *removed,
                                  edit_list *edits);
