/* A sorted list of address ranges. */
#include "check/address_index.h"

/* How many start at or before the address. */
static size_t count_until(const address_index *index, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uintptr_t end_of(const address_range *range)
{
    return range->start + larger(range->size_bytes, 1);
}

ww_status address_index_add(address_index *index, address_range added)
{
    WW_TRY(list_reserve(&index->items, &index->capacity, index->count + 1, sizeof added));
    size_t end = count_until(index, end_of(&added) - 1);
    size_t first = end;
    while (first > 0 && end_of(&index->items[first - 1]) > added.start)
        first--;
    memmove(index->items + first + 1, index->items + end, (index->count - end) * sizeof added);
    index->items[first] = added;
    index->count += first + 1 - end;
    return WW_OK;
}

const address_range *address_index_nearest(const address_index *index, uintptr_t address)
{
    if (index->count == 0)
        return NULL;
    size_t count = count_until(index, address);
    const address_range *before = &index->items[larger(count, 1) - 1];
    const address_range *after = &index->items[smaller(count, index->count - 1)];
    return address_distance(before->start, before->size_bytes, address) <=
                   address_distance(after->start, after->size_bytes, address)
               ? before
               : after;
}
