/* Which array an address belongs to. */
#include "check/locate.h"

#include <sys/mman.h>
#include <unistd.h>

static bool place_in(memory_event *event, const region *first, const region *array,
                     uintptr_t position)
{
    event->array = array;
    event->array_number = (size_t)(array - first);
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
static bool locate_elsewhere(const block_runner *runner, uintptr_t address, memory_event *event)
{
    static const region nowhere = {.space = SPACE_NONE};
    const module_memory *module = runner->launch->module;
    if (module->uses_heap && is_mapped(address))
        return false;
    uintptr_t position = address - runner->shared_start;
    const region *shared = region_nearest(&module->shared, position);
    const region *declared = region_nearest(&module->variables, address);
    size_t from_shared = shared ? region_distance(shared, position) : SIZE_MAX;
    size_t from_variable = declared ? region_distance(declared, address) : SIZE_MAX;
    if (smaller(from_shared, from_variable) > (size_t)UINT32_MAX * WIDEST_ACCESS_BYTES)
        return place_in(event, &nowhere, &nowhere, address);
    if (from_shared < from_variable)
        return place_in(event, module->shared.items, shared, position);
    return place_in(event, module->variables.items, declared, address);
}

/* String literals are in the image too, and only the global variables lie apart from them. */
static bool locate_in_image(const module_memory *module, uintptr_t address, memory_event *event)
{
    enum { NEAR_BYTES = 1024 };
    const region *declared = region_nearest(&module->variables, address);
    size_t distance = declared ? region_distance(declared, address) : SIZE_MAX;
    bool is_stray = distance > 0 && distance <= NEAR_BYTES &&
                    declared < module->variables.items + module->global_variable_count &&
                    region_distance(region_nearest(&module->objects, address), address) > 0;
    return (distance == 0 || is_stray) &&
           place_in(event, module->variables.items, declared, address);
}

bool locate_access(const block_runner *runner, memory_event *event)
{
    const module_memory *module = runner->launch->module;
    const global_memory *global = runner->launch->global;
    uintptr_t address = (uintptr_t)event->address;
    uintptr_t position = address - runner->shared_start;
    const region *array = global_memory_find(global, address);
    /* Shared memory may lie just beyond the reservation. */
    size_t distance = array ? region_distance(array, address) : 0;
    if (array && distance <= smaller(position, -position) &&
        distance <= smaller(address - module->image_start, module->image_start - address))
        return place_in(event, global->arrays, array, address);
    if (position < module->arrays_bytes && (array = region_nearest(&module->shared, position)))
        return place_in(event, module->shared.items, array, position);
    if (position + module->lead_bytes < module->lead_bytes + module->thread_bytes)
        return false;
    if (address - module->image_start < module->image_bytes)
        return locate_in_image(module, address, event);
    return locate_elsewhere(runner, address, event);
}
