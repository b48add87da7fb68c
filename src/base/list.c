/* Growing arrays. */
#include "base/list.h"

#include <stdlib.h>
#include <string.h>

ww_status list_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_bytes)
{
    if (wanted <= *capacity)
        return WW_OK;
    size_t grown = larger(larger(wanted, *capacity * 2), 16);
    void *items;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, grown, item_bytes);
    if (!items)
        return FAIL_MEMORY();
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return WW_OK;
}
