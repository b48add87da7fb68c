/* A defect as a finding: what happened, to which thread and array, and the remedy. */
#pragma once

#include "base/findings.h"
#include "check/defect_group.h"

const char *defect_rule(defect_kind kind);
finding_severity defect_severity(defect_kind kind);

/* `path` is that of the source that was checked. */
void defect_add_finding(const defect_group *group, const defect_log *log, const char *path,
                        finding_list *findings);
