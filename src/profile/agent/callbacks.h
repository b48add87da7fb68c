/* Watching the few CUDA calls about which the activity records say too little. */
#ifndef PROFILE_AGENT_CALLBACKS_H
#define PROFILE_AGENT_CALLBACKS_H

#include "base/status.h"

ww_status callbacks_start(void);

#endif
