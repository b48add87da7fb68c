/* The rules that read the PTX and name the source line, for the table in rules.c. */
#pragma once

#include "advice/launch_facts.h"

void find_memory_in_loops(const launch_facts *facts, finding found, finding_list *findings);
void find_doubles(const launch_facts *facts, finding found, finding_list *findings);
void find_local_array(const launch_facts *facts, finding found, finding_list *findings);

/* Whether some are arrays of floats, and none of doubles. */
bool arrays_are_single(const parameter *parameters, size_t count);
bool token_is_double_literal(const token *literal);
