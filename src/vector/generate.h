/* Writing the source of a map or a reduction around the user's code. */
#pragma once

#include "vector/algorithm.h"
#include "vector/code.h"

void program_write(const vector_call *call, const code_traits *traits, work_division division,
                   text *source);
