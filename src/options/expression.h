/* Numbers and arithmetic in arguments: `16Mi`, `2^24`, `rows*cols`. */
#pragma once

#include "base/element.h"
#include "base/text.h"

/* What `/` does with two whole numbers. */
typedef enum division { DIVIDE_EXACTLY, DIVIDE_DOWN, DIVIDE_UP } division;

/* Gives the names their values. A failure carries its own message. */
typedef struct name_scope {
    ww_status (*look_up)(void *context, const char *name, number *value);
    void *context;
} name_scope;

/* `names` may be NULL. */
ww_status expression_evaluate(byte_span expression, division mode, const name_scope *names,
                              number *value);

/* Whether it has a value without any names. */
bool expression_is_constant(const char *expression);

/* A whole number from 0 to `limit`. */
ww_status expression_count(byte_span expression, division mode, const name_scope *names,
                           uint64_t limit, uint64_t *count);
ww_status number_to_count(number value, uint64_t limit, uint64_t *count);

/* A value that fits `type`. */
ww_status expression_element(byte_span expression, ww_type type, const name_scope *names,
                             number *value);

/* Cuts *rest at its first `separator`. After the last piece, rest->data is NULL. */
byte_span span_take(byte_span *rest, char separator);
/* The same at the first comma that is outside brackets. */
byte_span span_take_expression(byte_span *rest);
