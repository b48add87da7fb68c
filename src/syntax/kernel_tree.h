/* The syntax tree of a kernel as it is written, tied to the file's variables and functions. */
#pragma once

#include "syntax/tree.h"

/* `written` is the file sliced as it is, and `expanded` the same or an earlier text of it,
 * preprocessed. The result is a NODE_FUNCTION. */
node *kernel_tree_read(workspace *space, const source_slice *written, const source_slice *expanded);
