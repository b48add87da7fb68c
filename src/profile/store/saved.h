/* Reading the profiles that warpwatch or nvprof saved. */
#ifndef PROFILE_STORE_SAVED_H
#define PROFILE_STORE_SAVED_H

#include "profile/store/store.h"

ww_status saved_load(store *profile, const char *path);

#endif
