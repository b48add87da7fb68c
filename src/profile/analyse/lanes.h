/* The page's timeline: a profile's records as lanes of a bounded number of slices. */
#pragma once

#include "profile/store/store.h"

/* Gives the result its page data. */
ww_status lanes_describe(store *profile, json_t *result);
