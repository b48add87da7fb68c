/* Growing arrays, and arithmetic on sizes. */
#pragma once

#include "base/status.h"

#include <stdlib.h>

/* Zeroed is empty. The owner frees `items`. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type takes none */                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Grows the array whose pointer is at `items_address` to hold `wanted` items. */
ww_status list_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes);

#define LIST_PUSH(list, value)                                                                     \
    (list_reserve(&(list)->items, &(list)->capacity, (list)->count + 1, sizeof(*(list)->items)) == \
             WW_OK                                                                                 \
         ? ((list)->items[(list)->count++] = (value), WW_OK)                                       \
         : WW_ERROR_MEMORY)

/* Points `each` at the items in turn. The list must not grow meanwhile. */
#define FOR_EACH(type, each, list) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                \
    for (type *each = (list).items; (each) && (each) < (list).items + (list).count; (each)++)

static inline size_t smaller(size_t first, size_t second)
{
    return first < second ? first : second;
}

static inline size_t larger(size_t first, size_t second)
{
    return first > second ? first : second;
}

static inline size_t divide_up(size_t value, size_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline size_t round_up(size_t value, size_t multiple)
{
    return divide_up(value, multiple) * multiple;
}
