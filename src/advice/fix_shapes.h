/* The fix that gives a job another launch shape. */
#pragma once

#include "advice/fix_catalogue.h"

unsigned propose_shapes(fix_catalogue *catalogue);

/* Where the kernel has a covering launch, the new one is a formula too. */
ww_status change_shape(fix_changes *changes);

/* Adds --block and --grid. */
ww_status add_formula_options(const launch_formula *formula, fix_changes *changes);
