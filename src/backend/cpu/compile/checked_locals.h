/* Tells the checker of each local variable that is declared with no initialiser. */
#pragma once

#include "source/slice/source_slice.h"

/* Puts a call of ww::declare() after each. The strings that the tokens then point to are added to
 * `kept`. */
void checked_locals_declare(source_slice *slice, string_list *kept);
