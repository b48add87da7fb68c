/* Finding the numbered range that an address lies in, or nearest to. */
#pragma once

#include "base/list.h"

#include <stdint.h>

typedef struct address_range {
    uintptr_t start;
    size_t size_bytes;
    size_t number;
} address_range;

/* In the order of their addresses. */
typedef LIST(address_range) address_index;

/* It replaces those that it overlaps. */
ww_status address_index_add(address_index *index, address_range added);

/* The one that holds the address, else the nearest; NULL if there is none. */
const address_range *address_index_nearest(const address_index *index, uintptr_t address);

/* 0 for an address inside the range. */
static inline size_t address_distance(uintptr_t start, size_t size_bytes, uintptr_t address)
{
    if ((intptr_t)(address - start) < 0)
        return start - address;
    return address - start < size_bytes ? 0 : address - start - size_bytes + 1;
}
