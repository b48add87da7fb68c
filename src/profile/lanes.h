/* The page's timeline: a profile's records as lanes of a bounded number of slices. */
#ifndef PROFILE_LANES_H
#define PROFILE_LANES_H

#include "profile/store.h"

/* Gives the result its page data. */
ww_status lanes_describe(store *profile, json_t *result);

#endif
