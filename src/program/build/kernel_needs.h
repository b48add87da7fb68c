/* What each compiled kernel needs in order to run, and whether it may have that. */
#pragma once

#include "program/build/call_graph.h"
#include "program/build/pass.h"

/* Whether the symbol is a module_kernel. */
bool is_kernel_record(const call_graph *graph, const Elf64_Sym *symbol);
/* Whether code that is built for lock step calls this before a volatile access. */
bool is_volatile_hook(const char *name);

/* Fills in the last fields of each module_kernel in the object, and refuses a kernel that reaches
 * what a GPU's could not. `pass` made the object, or is NULL for one of several files. With
 * `is_whole` false, other files may define what it lacks. *lacks_definition is set if that is why
 * it fails. */
ww_status settle_kernel_needs(text *object, const compiler_pass *pass, bool is_whole,
                              bool *lacks_definition);
