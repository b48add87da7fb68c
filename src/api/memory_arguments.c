/* Settings whose values are copies of a program's memory. */
#include "api/api.h"
#include "base/shared_memory.h"
#include "base/units.h"
#include "runtime/kernel.h"

#include <string.h>

/* The caller fills *block. */
static ww_status add_unfilled(held_settings *all, option which, const char *value, ww_type type,
                              size_t count, void **block)
{
    WW_TRY(LIST_PUSH(&all->blocks, NULL));
    /* Never empty, since a held value is known by its address. */
    *block = calloc(count + 1, element_info(type)->size_bytes);
    if (!*block)
        return FAIL_MEMORY();
    all->blocks.items[all->blocks.count - 1] = *block;
    WW_TRY(settings_add(&all->words, which, value, false));
    all->words.items[all->words.count - 1].held = (array_view){type, count, *block};
    return WW_OK;
}

ww_status held_add(held_settings *all, option which, const char *value, array_view data)
{
    void *block;
    WW_TRY(add_unfilled(all, which, value, data.type, data.count, &block));
    memcpy(block, data.data, data.count * element_info(data.type)->size_bytes);
    return WW_OK;
}

/* `origin` is what the screen shows in place of the values. */
static ww_status add_like(held_settings *all, option which, const char *name, const char *origin,
                          const ww_array *array, void **block)
{
    if (array_bytes(array) > host_memory_available_bytes())
        return FAIL(WW_ERROR_MEMORY, "too little host memory for a copy of `%s`, which takes %s",
                    name, units_bytes((double)array_bytes(array)).text);
    char value[NAME_BYTES];
    if (!FORMAT(value, "%s=%s", name, origin))
        return FAIL(WW_ERROR_ARGUMENT, "the name `%.40s...` is too long", name);
    return add_unfilled(all, which, value, array->type, array->count, block);
}

ww_status held_add_array(held_settings *all, option which, const char *name, const ww_array *array)
{
    void *block;
    WW_TRY(add_like(all, which, name, HELD_WORDS, array, &block));
    ww_status status = ww_array_read(array, block, array->count);
    if (status != WW_OK)
        free(all->words.items[--all->words.count].value);
    return status;
}

ww_status held_add_poison(held_settings *all, option which, const char *name, const ww_array *array)
{
    void *block;
    WW_TRY(add_like(all, which, name, "poison (marked as an output)", array, &block));
    memset(block, element_poison_byte(array->type), array_bytes(array));
    return WW_OK;
}

void held_free(held_settings *all)
{
    settings_free(&all->words);
    for (size_t i = 0; i < all->blocks.count; i++)
        free(all->blocks.items[i]);
    free(all->blocks.items);
    *all = (held_settings){0};
}
