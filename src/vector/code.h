/* What the tokens of a map's or a reduction's code tell. */
#pragma once

#include "vector/operands.h"

typedef struct code_traits {
    bool is_expression;
    bool selector_is_expression;
    bool has_loop;
    const char *lone_loop; /* in brief code with one loop and no pragma, where that starts */
    bool is_written[MOST_OPERANDS];
    bool is_updated[MOST_OPERANDS];    /* written, and seen to be read before that */
    bool is_loop_bound[MOST_OPERANDS]; /* an integer scalar in the head of a loop */
} code_traits;

ww_status code_read(const vector_call *call, code_traits *traits);
