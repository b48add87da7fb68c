/* Giving a file the launch that its own main() makes. */
#pragma once

#include "load/loaded_job.h"

/* For a file that has just been read. If its main() is to be used, this runs that or asks the
 * cache, and the job then has the launch. If there is none to be had, a note says why, and the job
 * stays as it was. `more_files` lists the program's other files, or is NULL. */
ww_status main_launch_take(command_context *context, loaded_job *file, const setting *more_files);

/* Whether main_launch_take() would try. A main() that is passed over gets its note. */
ww_status main_launch_is_wanted(command_context *context, const loaded_job *file,
                                const setting *more_files, bool *is_wanted);

/* Whether the options or the recipe describe a launch, with or without a main(). */
ww_status main_launch_is_described(const loaded_job *file, bool *is_described);

/* Whether the file defines a kernel of the name that its options give. */
bool main_launch_file_has_kernel(const loaded_job *file);
