/* Tells the checker of each local variable that is declared with no initialiser. */
#ifndef BACKEND_CPU_COMPILE_CHECKED_LOCALS_H
#define BACKEND_CPU_COMPILE_CHECKED_LOCALS_H

#include "source/slice/source_slice.h"

/* Puts a call of ww::declare() after each. The strings that the tokens then point to are added to
 * `kept`. */
void checked_locals_declare(source_slice *slice, string_list *kept);

#endif
