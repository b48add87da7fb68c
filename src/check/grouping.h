/* From the checker's defects to bugs: one group for each, however many lines it touches. */
#pragma once

#include "check/checker.h"
#include "check/defect_group.h"

typedef LIST(defect_group) group_list;

/* `with_advice` adds the groups on access patterns. The caller frees the list's items. */
group_list defects_group(const checker *ran, const source_input *source, bool with_advice);
