/* Which elements of an array a run changed, by their bytes. */
#pragma once

#include "base/element.h"

#include <string.h>

static inline bool is_same_at(const void *first, const void *second, size_t index, size_t size)
{
    const char *left = (const char *)first + index * size;
    const char *right = (const char *)second + index * size;
    /* The usual size is spelled out so that the compiler inlines the comparison. */
    return (size == 4 ? memcmp(left, right, 4) : memcmp(left, right, size)) == 0;
}

static inline bool elements_are_same(ww_type type, const void *first, size_t one,
                                     const void *second, size_t other)
{
    size_t size = element_info(type)->size_bytes;
    return is_same_at((const char *)first + one * size, (const char *)second + other * size, 0,
                      size);
}

/* Sets the marks of the elements that are the same in both, and leaves the others. */
static inline void mark_unchanged_elements(array_view before, array_view after, bool *marks)
{
    size_t size = element_info(before.type)->size_bytes;
    for (size_t i = 0; i < before.count; i++)
        marks[i] |= is_same_at(before.data, after.data, i, size);
}
