/* Rules: from what is known of a launch to findings. Pure: data in, data out. */
#pragma once

#include "advice/ptx.h"
#include "backend/backend.h"
#include "base/findings.h"

enum { REGISTER_FILE = 65536 };

/* NaN, 0 and NULL stand for unknown, and a rule that needs such a fact says nothing. */
typedef struct launch_facts {
    const source_input *source;
    const kernel_signature *signature;
    const char *ptx;
    const char *compiler_report;
    launch_shape shape;
    size_t count; /* the default array length */
    int multiprocessors;
    int registers;
    int shared_bytes; /* static and dynamic */
    double occupancy;
    double kernel_ns;
    double copies_ns;
    double steady_access_share; /* of its time, from the counts */
    const ptx_kernel *code;     /* which rules_apply() reads from `ptx` */
} launch_facts;

/* Adds advice on each thing that may be costing time, and sorts the findings. */
void rules_apply(launch_facts facts, finding_list *findings);

/* A figure from the assembler's report, such as the one before "registers"; -1 if it is absent. */
int compiler_report_figure(const char *report, const char *label);

bool token_is_double_literal(const token *literal);
