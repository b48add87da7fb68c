/* The checked arguments of a map or a reduction. */
#pragma once

#include "runtime/arguments.h"

enum { MOST_OPERANDS = 100 };

/* What a ww_operand holds. */
typedef struct operand {
    const char *name;
    ww_argument value;
    ww_type type;
    bool is_vector;
    bool is_table;
    bool is_output_table;
} operand;

/* One call of a function that takes code, with its arguments checked. */
typedef struct vector_call {
    ww_device *device;
    const struct vector_algorithm *algorithm;
    unsigned char variant; /* of the algorithm; its kernel sees it as WW_VARIANT */
    const char *code;
    const char *selector;      /* a second piece of code, or NULL */
    const char *selector_name; /* in messages: "predicate" or "key" */
    ww_vector_options options;
    ww_reduction reduction;
    size_t length; /* of every vector */
    size_t operand_count;
    operand operands[MOST_OPERANDS];
} vector_call;

ww_status call_read(ww_device *device, const struct vector_algorithm *algorithm, const char *code,
                    const ww_operand *operands, size_t operand_count,
                    const ww_vector_options *options, vector_call *call);

/* Checks the operation, and that the options suit it. */
ww_status call_set_reduction(vector_call *call, ww_reduction reduction);
