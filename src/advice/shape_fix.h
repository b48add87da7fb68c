/* The fix that changes the launch shape, for its row of fix_table. */
#pragma once

#include "advice/fix.h"

unsigned propose_shapes(fix_catalogue *catalogue);
ww_status change_shape(fix_changes *changes);
