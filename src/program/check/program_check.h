/* The check of a whole program, as the command that supervises it sees it. */
#pragma once

#include "check/findings.h"
#include "program/check/program_log.h"

/* Zeroed is empty. */
typedef struct program_check {
    int descriptor; /* of the log, for the program to inherit */
    program_log *log;
} program_check;

/* Once kernels have been checked for `budget_s`, most later blocks only have their bounds checked.
 * The caller frees *check, also on failure. */
ww_status program_check_create(double budget_s, program_check *check);
void program_check_free(program_check *check);

typedef struct program_coverage {
    uint64_t launches;         /* that began to run */
    uint64_t launches_checked; /* in all their blocks */
    uint64_t blocks;
    uint64_t blocks_checked;
    const char *running; /* the name of the kernel that is running, or NULL */
} program_coverage;

/* It may be asked while the program runs. */
program_coverage program_check_coverage(const program_check *check);

/* The result's `coverage`, with the keys of a lone job's and `launches_checked`. */
json_t *program_check_describe(const program_check *check);

/* After the program has ended, and while its executable is still there. `source` is the first file
 * as it was read, or NULL if all the files are as they are on disk. */
void program_check_report(const program_check *check, const source_input *source,
                          check_report *report);
