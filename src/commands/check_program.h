/* `check` of a whole program: running its main() with every launch checked. */
#pragma once

#include "program/check/program_check.h"
#include "program/run/run.h"

enum { DEFAULT_CHECK_BUDGET_S = 10 };

typedef enum program_reach {
    PROGRAM_NOT_RUN,
    PROGRAM_NOT_LAUNCHING, /* it ran, and gave the checker nothing */
    PROGRAM_CHECKED
} program_reach;

/* Unless the program was checked, a note says why. If it ran, the result is whole. */
ww_status check_program(command_context *context, const loaded_job *file, const setting *more_files,
                        program_reach *reach);

/* Fills the result from a program that has ended. `source` is as for program_check_report(). */
void check_program_report(command_context *context, const program_check *check, const char *path,
                          const source_input *source, const program_ending *ended);
