/* Finding the array that holds an address, or that it strayed from. */
#include "check/locate.h"

#include <sys/mman.h>
#include <unistd.h>

static bool place_in(const block_runner *runner, memory_event *event, const region *array)
{
    const checked_launch *launch = runner->launch;
    uintptr_t position = (uintptr_t)event->address;
    if (array->space == SPACE_GLOBAL) {
        event->array_number = (size_t)((const global_array *)array - launch->global->arrays.items);
    } else if (array->space == SPACE_VARIABLE) {
        event->array_number = (size_t)(array - launch->module->variables.items);
    } else if (space_is_shared(array->space)) {
        event->array_number = (size_t)(array - launch->module->shared.items);
        position -= runner->shared_start;
    }
    event->array = array;
    event->offset_bytes = position - array->start;
    return true;
}

static bool is_mapped(uintptr_t address)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return msync((void *)(address - address % page_bytes), 1, MS_ASYNC) == 0;
}

/* Nothing that the kernel was given is here. An index of 32 bits reaches only so far. */
static const region *find_elsewhere(const block_runner *runner, uintptr_t address)
{
    static const region nowhere = {.space = SPACE_NONE};
    static const region host = {.space = SPACE_HOST};
    const checked_launch *launch = runner->launch;
    const module_memory *module = launch->module;
    if (module->uses_heap && is_mapped(address))
        return NULL;
    address_owner owner = launch->find_owner ? launch->find_owner(address) : OWNER_NONE;
    if (owner != OWNER_NONE)
        return owner == OWNER_HOST ? &host : NULL;
    uintptr_t position = address - runner->shared_start;
    const region *shared = region_nearest(&module->shared, position);
    const region *declared = region_nearest(&module->variables, address);
    size_t from_shared = shared ? region_distance(shared, position) : SIZE_MAX;
    size_t from_variable = declared ? region_distance(declared, address) : SIZE_MAX;
    if (smaller(from_shared, from_variable) > (size_t)UINT32_MAX * WIDEST_ACCESS_BYTES)
        return &nowhere;
    return from_shared < from_variable ? shared : declared;
}

/* String literals are in the image too, and only the global variables lie apart from them. */
static const region *find_in_image(const module_memory *module, uintptr_t address)
{
    enum { NEAR_BYTES = 1024 };
    const region *declared = region_nearest(&module->variables, address);
    size_t distance = declared ? region_distance(declared, address) : SIZE_MAX;
    bool is_stray = distance > 0 && distance <= NEAR_BYTES &&
                    declared < module->variables.items + module->global_variable_count &&
                    region_distance(region_nearest(&module->objects, address), address) > 0;
    return distance == 0 || is_stray ? declared : NULL;
}

static const region *find_array(const block_runner *runner, uintptr_t address)
{
    const module_memory *module = runner->launch->module;
    uintptr_t position = address - runner->shared_start;
    if (position < module->arrays_bytes && module->shared.count > 0)
        return region_nearest(&module->shared, position);
    if (position + module->lead_bytes < module->lead_bytes + module->thread_bytes)
        return NULL;
    if (address - module->image_start < module->image_bytes)
        return find_in_image(module, address);
    const global_array *array = global_memory_find(runner->launch->global, address);
    /* Shared memory may lie just beyond the reservation. */
    size_t distance = array ? region_distance(&array->bounds, address) : 0;
    if (array && distance <= smaller(position, -position) &&
        distance <= smaller(address - module->image_start, module->image_start - address))
        return &array->bounds;
    return find_elsewhere(runner, address);
}

bool locate_access(block_runner *runner, memory_event *event)
{
    const region **recent = &runner->recent_arrays[event->access.code % REMEMBERED_ARRAYS];
    if (*recent && place_in(runner, event, *recent) && event->offset_bytes < (*recent)->size_bytes)
        return true;
    const region *array = find_array(runner, (uintptr_t)event->address);
    if (!array)
        return false;
    *recent = array;
    return place_in(runner, event, array);
}
