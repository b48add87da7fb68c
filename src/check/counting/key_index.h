/* Numbering 64-bit keys in the order in which they are added. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { KEY_ABSENT = -1 };

typedef struct key_slot {
    uint64_t key;
    size_t successor; /* the key's number and 1; 0 in an empty slot */
} key_slot;

/* Zeroed is empty. */
typedef struct key_index {
    key_slot *slots;
    size_t capacity; /* a power of two */
    size_t count;
} key_index;

static inline key_slot *key_index_slot(const key_index *index, uint64_t key)
{
    size_t place = key * 0x9e3779b97f4a7c15 >> 32;
    for (;; place++) {
        key_slot *slot = &index->slots[place & (index->capacity - 1)];
        if (slot->key == key || slot->successor == 0)
            return slot;
    }
}

static inline int key_index_find(const key_index *index, uint64_t key)
{
    return index->count > 0 ? (int)key_index_slot(index, key)->successor - 1 : KEY_ABSENT;
}

/* For a key that is absent. Returns its number, or KEY_ABSENT if there are `limit` keys already or
 * there is no memory. */
int key_index_add(key_index *index, uint64_t key, size_t limit);

void key_index_clear(key_index *index);
