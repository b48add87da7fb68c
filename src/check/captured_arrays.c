/* A captured launch's arrays in the checker's memory, related as they were in the program. */
#include "check/captured_arrays.h"

#include "job/addresses.h"

#include <sys/mman.h>
#include <unistd.h>

size_t captured_arrays_holder(const job_layout *layout, size_t buffer)
{
    size_t shared = layout->buffers[buffer].region;
    for (size_t i = 0; shared && i < buffer; i++)
        if (layout->buffers[i].region == shared)
            return i;
    return buffer;
}

uintptr_t captured_arrays_address(const job_layout *layout, const global_memory *memory,
                                  size_t buffer)
{
    const job_buffer *placed = &layout->buffers[buffer];
    if (placed->is_null)
        return 0;
    size_t offset_bytes = layout_is_joined(layout, buffer) ? placed->region_offset_bytes : 0;
    return memory->arrays.items[captured_arrays_holder(layout, buffer)].bounds.start + offset_bytes;
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
static ww_status join(const job_layout *layout, size_t holder, global_memory *memory)
{
    const job_buffer *buffers = layout->buffers;
    region *whole = &memory->arrays.items[holder].bounds;
    for (size_t i = holder; i < layout->buffer_count; i++)
        if (buffers[i].region == buffers[holder].region)
            whole->size_bytes = larger(whole->size_bytes,
                                       buffers[i].region_offset_bytes + buffer_bytes(&buffers[i]));
    memory->arrays.items[holder].history.size_bytes = whole->size_bytes;
    size_t lead_bytes = whole->start % (size_t)sysconf(_SC_PAGESIZE);
    if (mprotect((void *)(whole->start - lead_bytes),
                 lead_bytes + whole->size_bytes + HARMLESS_BYTES, PROT_READ | PROT_WRITE) != 0)
        return FAIL(WW_ERROR_MEMORY, "too little memory to check the arrays");
    /* The holder's own bytes move first, before any others can land on them. */
    for (size_t i = holder; i < layout->buffer_count; i++)
        if (buffers[i].region == buffers[holder].region)
            memmove((void *)(whole->start + buffers[i].region_offset_bytes),
                    (void *)memory->arrays.items[i].bounds.start, buffer_bytes(&buffers[i]));
    return WW_OK;
}

ww_status captured_arrays_arrange(job_layout *layout, global_memory *memory)
{
    address_map addresses = {0};
    for (size_t i = 0; i < layout->buffer_count; i++) {
        if (layout_is_joined(layout, i) && captured_arrays_holder(layout, i) == i)
            WW_TRY(join(layout, i, memory));
        address_map_add(&addresses, &layout->buffers[i],
                        captured_arrays_address(layout, memory, i));
    }
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].holds_addresses)
            address_map_apply(&addresses, ADDRESSES_TO_JOB,
                              (void *)captured_arrays_address(layout, memory, i),
                              buffer_bytes(&layout->buffers[i]));
    parameter_block *parameters = &layout->launches[0].parameters;
    if (layout->launches[0].holds_addresses)
        address_map_apply(&addresses, ADDRESSES_TO_JOB, parameters->bytes,
                          sizeof parameters->bytes);
    return WW_OK;
}
/* NOLINTEND(performance-no-int-to-ptr) */
