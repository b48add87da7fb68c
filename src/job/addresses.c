/* Translating a program's stored addresses to a job's, and back. */
#include "job/addresses.h"

void address_map_add(address_map *map, const job_buffer *buffer, uintptr_t location)
{
    if (buffer->program_address == 0)
        return;
    map->ranges[map->count].in_program = buffer->program_address;
    map->ranges[map->count].in_job = location;
    map->ranges[map->count++].size_bytes = buffer_bytes(buffer);
}

static uint64_t translate(const address_map *map, address_direction direction, uint64_t word)
{
    for (size_t i = 0; word != 0 && i < map->count; i++) {
        bool is_inward = direction == ADDRESSES_TO_JOB;
        uint64_t from = is_inward ? map->ranges[i].in_program : map->ranges[i].in_job;
        uint64_t to = is_inward ? map->ranges[i].in_job : map->ranges[i].in_program;
        if (word - from <= map->ranges[i].size_bytes)
            return to + (word - from);
    }
    return word;
}

void address_map_apply(const address_map *map, address_direction direction, void *data,
                       size_t size_bytes)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= size_bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (char *)data + at, sizeof word);
        word = translate(map, direction, word);
        memcpy((char *)data + at, &word, sizeof word);
    }
}

bool layout_holds_addresses(const job_layout *layout)
{
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout->buffers[i].holds_addresses)
            return true;
    return layout->launches[0].holds_addresses;
}

bool layout_has_linked_arrays(const job_layout *layout)
{
    for (size_t i = 0; i < layout->buffer_count; i++)
        if (layout_is_joined(layout, i))
            return true;
    return layout_holds_addresses(layout);
}
