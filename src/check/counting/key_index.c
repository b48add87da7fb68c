/* A hash table with open addressing. */
#include "check/counting/key_index.h"

#include "base/list.h"

#include <string.h>

enum { LEAST_CAPACITY = 256 };

static bool grow(key_index *index)
{
    key_index grown = {.capacity = larger(4 * index->capacity, LEAST_CAPACITY),
                       .count = index->count};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < index->capacity; i++)
        if (index->slots[i].successor > 0)
            *key_index_slot(&grown, index->slots[i].key) = index->slots[i];
    free(index->slots);
    *index = grown;
    return true;
}

int key_index_add(key_index *index, uint64_t key, size_t limit)
{
    if (index->count >= limit || (2 * index->count >= index->capacity && !grow(index)))
        return KEY_ABSENT;
    *key_index_slot(index, key) = (key_slot){key, ++index->count};
    return (int)index->count - 1;
}

void key_index_clear(key_index *index)
{
    if (index->count > 0)
        memset(index->slots, 0, index->capacity * sizeof *index->slots);
    index->count = 0;
}
