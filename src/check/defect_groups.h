/* Which defects are one bug, and which are none. */
#pragma once

#include "check/wording.h"

typedef LIST(defect_group) group_list;

/* Adds the subject's, worst first. The caller frees the items. */
void defect_groups_make(const check_subject *subject, group_list *groups);
