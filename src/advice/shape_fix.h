/* The fix that changes the launch shape, for its row of fix_table. */
#ifndef ADVICE_SHAPE_FIX_H
#define ADVICE_SHAPE_FIX_H

#include "advice/fix.h"

unsigned propose_shapes(fix_catalogue *catalogue);
ww_status change_shape(fix_changes *changes);

#endif
