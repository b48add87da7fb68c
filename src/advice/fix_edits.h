/* The fixes that edit a few tokens of the source. These are the functions of their rows. */
#pragma once

#include "advice/fix_catalogue.h"

unsigned propose_restrict(fix_catalogue *catalogue);
void add_restrict(fix_changes *changes);

unsigned propose_bounds(fix_catalogue *catalogue);
void set_bounds(fix_changes *changes);
/* Whether the form would change what a kernel with these registers gets. */
bool bounds_suit_registers(const fix_catalogue *catalogue, unsigned form, int registers);

unsigned propose_unrolling(fix_catalogue *catalogue);
void unroll_loops(fix_changes *changes);

unsigned propose_narrowing(fix_catalogue *catalogue);
void narrow_literals(fix_changes *changes);
void narrow_functions(fix_changes *changes);
