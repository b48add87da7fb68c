/* A launch that a program's main() made on the CPU, as the device process writes it: this header,
 * its pieces, and the contents of each piece that was written. Only the cache keeps one. */
#pragma once

#include "job/import/captured_launch.h"

enum { MOST_RECORDED_VARIABLES = 256 };

/* An allocation, in the order of the launch's, or after those a variable. */
typedef struct recorded_piece {
    char name[NAME_BYTES]; /* of a variable */
    size_t size_bytes;
    bool is_unwritten;
    bool has_foreign_address; /* of code, of a variable, or from a kernel's malloc */
} recorded_piece;

typedef struct recorded_launch {
    captured_launch launch;
    bool has_foreign_address[MOST_PARAMETERS];
    size_t variable_count;
    uint64_t earlier_launch_count; /* of any kernel */
} recorded_launch;
