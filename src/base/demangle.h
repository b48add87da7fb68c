/* C++ symbols as their authors wrote them. */
#pragma once

#include "base/text.h"

/* Appends the function's qualified name, with template arguments but no return or parameter
 * types. A symbol that is not mangled is appended as it is. */
void demangle_function_name(const char *symbol, text *name);

/* Appends the whole declaration, or returns false if the symbol is not mangled. */
bool demangle_declaration(const char *symbol, text *declaration);

/* Makes a long name readable, in an empty text. */
void demangle_shorten(const char *name, text *result);

/* A function's name without its namespaces and its template arguments, as a symbol has it too. */
void demangle_bare_name(const char *name, char *bare, size_t size);
