/* Rules: from what is known of a launch to findings. Pure: data in, data out. */
#ifndef ADVICE_RULES_H
#define ADVICE_RULES_H

#include "advice/ptx.h"
#include "backend/backend.h"
#include "base/result.h"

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
} launch_facts;

/* Adds a finding, of severity "advice", for each thing that may be costing time. */
void rules_apply(const launch_facts *facts, json_t *result);

/* A figure from the assembler's report, such as the one before "registers"; -1 if it is absent. */
int compiler_report_figure(const char *report, const char *label);

/* Whether the token is a literal of type double. */
bool token_is_double_literal(const token *literal);

/* From code_rules.c: the rules that read the PTX. */
void code_rules_apply(const launch_facts *facts, const ptx_kernel *kernel, json_t *result);

#endif
