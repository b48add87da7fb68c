/* Building a user's program and running its main(), where it can change none of their files. */
#pragma once

#include "base/cache.h"
#include "load/loaded_job.h"
#include "program/run/supervisor.h"

/* Zeroed is empty. */
typedef struct built_program {
    char folder[PATH_MAX]; /* scratch; "" if none */
    char path[PATH_MAX];
} built_program;

typedef enum build_purpose { BUILD_PLAIN, BUILD_CHECKED, BUILD_COUNTED } build_purpose;

/* Builds the file, as read, with `more_files` (a list, or NULL) and the options' -D and
 * -I. On WW_ERROR_COMPILE or WW_ERROR_UNSUPPORTED, call program_note_unbuilt() and go on
 * with the kernel alone. The caller frees *built, also on failure. */
ww_status program_build_loaded(command_context *context, const loaded_job *file,
                               const setting *more_files, build_purpose purpose,
                               built_program *built);
void built_program_free(built_program *built);

/* program_host_key() of the same sources. */
ww_status program_key_loaded(const loaded_job *file, const setting *more_files, cache_key *key);

/* Reads an option such as --timeout. *seconds is left as it is if `given` is NULL. */
ww_status program_read_seconds(const setting *given, double *seconds);

/* Notes that main() was not run, with ww_last_error() as the cause. */
void program_note_unbuilt(command_context *context);

/* Runs it with the words after `--`, under the options' time limit. The caller fills `settings`
 * from `environment` down, and this fills the rest. A program that fails or crashes is WW_OK, and
 * *ended says how. Notes say which files it wrote, what was refused, and whether it lacked input or
 * arguments. The caller frees *ended, also on failure. */
ww_status program_run(command_context *context, const loaded_job *file, const built_program *built,
                      supervision settings, program_ending *ended);
