/* The files that a job reads, which no result may replace. */
#pragma once

#include "options/request.h"
#include "source/source.h"

/* Refuses a result that would replace a job's source, a header, or data that its options name.
 * Only --save may update a file, and only one that nothing but the saved array reads. */
ww_status inputs_check_kept(const command_request *options, const source_input *source);
