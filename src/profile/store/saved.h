/* Reading the profiles that warpwatch or nvprof saved. */
#pragma once

#include "profile/store/store.h"

ww_status saved_load(store *profile, const char *path);
