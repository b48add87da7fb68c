/* Whether a command runs a file's main(), or takes its kernel alone. */
#pragma once

#include "load/loaded_job.h"

/* Sets *is_used, from a file that loaded_job_read() has read. `more_files` lists the program's
 * other files, or is NULL. A main() that is passed over gets a note that says why. It fails if
 * there are more files, or words after `--`, and no main() to take them. Nothing is compiled. */
ww_status main_choose(command_context *context, const loaded_job *file, const setting *more_files,
                      bool *is_used);

/* The first word that describes a launch, or NULL. */
const setting *main_find_launch_word(const command_request *options);

/* Whether the file itself, or one that it includes, defines main(). */
bool main_is_in_file(const loaded_job *file);
