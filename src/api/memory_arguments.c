/* Settings whose values are copies of a program's memory. */
#include "api/memory_arguments.h"

#include "base/shared_memory.h"
#include "base/units.h"
#include "runtime/kernel.h"

/* `all` owns *block. */
static ww_status allocate(memory_arguments *all, ww_type type, size_t count, void **block)
{
    WW_TRY(LIST_PUSH(&all->blocks, NULL));
    /* Never empty, since a held value is known by its address. */
    *block = all->blocks.items[all->blocks.count - 1] =
        calloc(count + 1, element_info(type)->size_bytes);
    return *block ? WW_OK : FAIL_MEMORY();
}

ww_status memory_arguments_copy(memory_arguments *all, array_view *data)
{
    void *block;
    WW_TRY(allocate(all, data->type, data->count, &block));
    data->data = memcpy(block, data->data, data->count * element_info(data->type)->size_bytes);
    return WW_OK;
}

ww_status memory_arguments_add_array(memory_arguments *all, option which, const char *name,
                                     const ww_array *array, bool is_poison)
{
    if (array_bytes(array) > host_memory_available_bytes())
        return FAIL(WW_ERROR_MEMORY, "too little host memory for a copy of `%s`, which takes %s",
                    name, units_bytes((double)array_bytes(array)).text);
    char value[NAME_BYTES];
    if (!FORMAT(value, "%s=%s", name, is_poison ? "poison (marked as an output)" : HELD_WORDS))
        return FAIL(WW_ERROR_ARGUMENT, "the name `%.40s...` is too long", name);
    void *block;
    WW_TRY(allocate(all, array->type, array->count, &block));
    if (is_poison)
        memset(block, element_poison_byte(array->type), array_bytes(array));
    else
        WW_TRY(ww_array_read(array, block, array->count));
    setting added = {.which = which, .value = value, .held = {array->type, array->count, block}};
    return request_add_setting(&all->options, &added);
}

void memory_arguments_free(memory_arguments *all)
{
    request_free(&all->options);
    for (size_t i = 0; i < all->blocks.count; i++)
        free(all->blocks.items[i]);
    free(all->blocks.items);
    *all = (memory_arguments){0};
}
