/* Copies of a whole struct, of which only some fields are used. */
#pragma once

#include "check/source_lines.h"

/* Whether the one line only reads as in `Body other = bodies[j];`, the other only stores as in
 * `bodies[i].speed += pull;`, and the copy's uses all name other fields. */
bool struct_copy_ignores_write(const token_list *tokens, const code_place *read,
                               const code_place *write);
