/* Keeping the files that a sandboxed program wrote, and saying where they are. */
#pragma once

#include "program/run/program_ending.h"

/* Moves them to a folder of the cache, in place of those from the last run of `source_path`. */
void written_files_keep(const program_ending *ended, const char *source_path,
                        finding_list *findings);
