/* Small changes that keep a kernel's meaning, and show the rewrites what its variables hold. Each
 * passes if it finds nothing to change. They are made only for a rewrite that needs them. */
#pragma once

#include "rewrite/rewriter.h"

/* `int i; i = ...;` becomes one declaration, and after `row += ...;` the pointer has a new name. */
void normal_form_assign_once(rewriter *state, unsigned form);

/* A reference to an element becomes a pointer, which can be followed. */
void normal_form_point_to_element(rewriter *state, unsigned form);

/* A `while` that counts, and a loop that counts up to a `!=`, become a plain `for`. */
void normal_form_count_plainly(rewriter *state, unsigned form);

/* An element that a loop keeps updating is kept in a variable meanwhile. */
void normal_form_keep_in_register(rewriter *state, unsigned form);
