/* Whether a graph is worth a kernel of its own. */
#pragma once

#include "fused_code.h"

/* Of pending values in order of age, and their code. If not, they are to be computed one by one. */
bool repetition_admits(const fused_code *code, graph_value *const *values, size_t count);

/* For a value that other work has made, or changed, from `source`. */
void repetition_pass_on(const graph_value *source, graph_value *made);
