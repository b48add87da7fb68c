/* Two pointer parameters that a caller may give the same array. */
#pragma once

#include "rewrite/rewriter.h"

/* Whether two arrays could be the same one without a race between threads, which would need each
 * thread to keep to the same part of both. */
bool accesses_may_alias(rewriter *state, const memory_access *first, const memory_access *second);

/* An index without the terms that say where the thread's own part starts. `counter` is a loop's. */
polynomial index_within_own_part(rewriter *state, const polynomial *index, const node *counter);
