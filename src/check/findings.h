/* The checker's defects as findings. */
#pragma once

#include "check/checker.h"
#include "check/wording.h"
#include "trial/context.h"

/* Zeroed is empty. The owner frees its findings. */
typedef struct check_report {
    finding_list findings;
    bool has_strays; /* the kernel leaves its arrays */
    size_t allowed_races;
} check_report;

/* Adds what the checker found, worst first. */
void check_subject_report(const check_subject *subject, check_report *report);

/* The same for a job of `source`. */
void checker_report(const checker *ran, const source_input *source, check_report *report);

/* Moves the report's findings and notes to the command's. */
void check_report_publish(check_report *report, command_context *context);
