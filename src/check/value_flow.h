/* What the value of a flag or a ticket goes on to decide, as far as a kernel's text shows. */
#pragma once

#include "check/source_lines.h"

/* Whether what the line reads decides if a loop that has no step goes round again. */
bool value_flow_polls_at(const token_list *tokens, const code_place *place);

/* Whether the result of an atomic function on the line is tested. */
bool value_flow_tests_ticket_at(const token_list *tokens, const code_place *place);

/* Whether a block may wait for another, or take over its results. */
bool value_flow_orders_blocks(const token_list *tokens);
