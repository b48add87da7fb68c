/* The names of launched kernels, as -k takes them. */
#pragma once

#include "base/text.h"

/* Appends the qualified name with any template arguments, and if asked the parameters' types. */
void kernel_name_write(const char *symbol, bool with_parameters, text *name);

/* Whether -k's word means this kernel. It may leave out outer namespaces, the template arguments
 * and the parameters' types. An empty word means any. */
bool kernel_name_fits(const char *word, const char *symbol);
