/* main()'s launch for each variant of a job, where a --set may have changed it. */
#pragma once

#include "program/capture/launch_search.h"

/* Gives `file`, which has no launch yet, the finder for the launch that `search` has found. */
ww_status variant_finder_add(const command_context *context, const launch_search *search,
                             loaded_job *file);
