/* A defect in words: what happened, to which thread and array, and the remedy. */
#ifndef CHECK_WORDING_H
#define CHECK_WORDING_H

#include "check/checker.h"

/* The defects that share their lines. */
typedef struct defect_group {
    defect all;
    code_place lines[2]; /* of its two parties */
} defect_group;

/* Appends the message, and returns the finding's rule and severity. */
finding defect_describe(const defect_group *group, const check_board *board, text *message);

/* An array's index for an offset. */
long long defect_index(const defect *found, int64_t offset_bytes);

/* The coordinates of a thread or a block, as a list of three. */
json_t *defect_coordinates(uint64_t rank, const uint32_t extents[3]);

#endif
