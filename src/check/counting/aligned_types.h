/* Whether a kernel may use global memory as a type that is aligned beyond its members. Only then
 * can a GPU's compiler join neighbouring accesses. */
#pragma once

#include "source/tokens.h"

/* Looks at the functions that `kernel` leads to by name, and at all that is outside functions. With
 * a NULL kernel it looks at the whole text. */
bool kernel_names_aligned_types(const token_list *tokens, const char *kernel);
