/* A defect in words: what happened, to which thread and array, and the remedy. */
#ifndef CHECK_WORDING_H
#define CHECK_WORDING_H

#include "check/grouping.h"

const char *defect_rule(defect_kind kind);
finding_severity defect_severity(defect_kind kind);

/* Appends the message, and returns the finding's rule and severity. */
finding defect_describe(const defect_group *group, const defect_log *log, text *message);

/* Whether it is about a local variable that is read whole. */
bool defect_is_of_scalar(const defect *found);

/* An array's index for an offset. */
long long defect_index(const defect *found, int64_t offset_bytes);

/* The coordinates of a thread or a block, as a list of three. */
json_t *defect_coordinates(uint64_t rank, const uint32_t extents[3]);

#endif
