/* Where a value that was read goes, as far as a kernel's text shows. */
#pragma once

#include "check/kernel_text.h"

/* Whether what the line reads decides if a loop that has no step goes round again. */
bool value_flow_polls_at(const token_list *tokens, const code_place *place);

/* Whether the result of an atomic function on the line is tested. */
bool value_flow_tests_ticket_at(const token_list *tokens, const code_place *place);

/* Whether a block may wait for another, or take over its results. */
bool value_flow_orders_blocks(const token_list *tokens);

/* Whether the one line only reads as in `Body other = bodies[j];`, the other only stores as in
 * `bodies[i].speed += pull;`, and the copy's uses all name other fields. */
bool struct_copy_ignores_write(const token_list *tokens, const code_place *read,
                               const code_place *write);
