/* Watching the few CUDA calls about which the activity records say too little. */
#pragma once

#include "base/status.h"

ww_status callbacks_start(void);
