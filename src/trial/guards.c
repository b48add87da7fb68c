/* The zones around an array, in which writes out of bounds show. */
#include "trial/guards.h"

#include "base/random.h"

/* Every zone differs, so that copying one array's overhang to another's shows. Floats are of
 * modest size, so that adding to one or scaling it shows too, and nothing is zero. */
static const char *guard_pattern(ww_type type, size_t zone)
{
    enum {
        ZONE_STEP_BYTES = 520,
        PATTERN_BYTES = GUARD_BYTES + 2 * MOST_BUFFERS * ZONE_STEP_BYTES
    };
    static _Alignas(double) char patterns[ELEMENT_TYPE_COUNT][PATTERN_BYTES];
    static bool is_made[ELEMENT_TYPE_COUNT];
    const element_type *info = element_info(type);
    char *guard = patterns[type];
    uint64_t seed = random_bits(0, type);
    for (size_t i = 0; !is_made[type] && i < PATTERN_BYTES / info->size_bytes; i++) {
        double real = 0.25 + random_fraction(seed, i) / 2;
        uint64_t bits = random_bits(seed, i) | 0x40;
        if (info->is_float)
            elements_set_floats(type, guard, i, 1, &real);
        else
            elements_set_bits(type, guard, i, 1, &bits);
    }
    is_made[type] = true;
    return guard + zone * ZONE_STEP_BYTES;
}

/* Side 0 lies before the array, and side 1 after it. */
static char *guard_zone(guarded_array array, int side)
{
    return side == 0 ? array.contents - GUARD_BYTES : array.contents + buffer_bytes(array.buffer);
}

ww_status guards_place(guarded_array array)
{
    for (int side = 0; side < 2; side++)
        if (array.has_guard[side])
            WW_TRY(device_copy(array.device, guard_zone(array, side),
                               guard_pattern(array.buffer->type, 2 * array.number + side),
                               GUARD_BYTES));
    return WW_OK;
}

/* Where the elements are the bytes of structs, an index counts structs. */
static void note_stray(const job_buffer *buffer, int64_t element, buffer_facts *facts)
{
    int64_t elements = buffer->struct_bytes ? (int64_t)buffer->struct_bytes : 1;
    int64_t index = element / elements - (element % elements < 0);
    if (facts->stray_count > 0 && index == facts->last_stray)
        return;
    facts->last_stray = index;
    if (facts->stray_count++ == 0)
        facts->first_stray = index;
}

ww_status guards_inspect(guarded_array array, char *scratch, buffer_facts *facts)
{
    size_t size = element_info(array.buffer->type)->size_bytes;
    for (int side = 0; side < 2; side++) {
        if (!array.has_guard[side])
            continue;
        const char *pattern = guard_pattern(array.buffer->type, 2 * array.number + side);
        WW_TRY(device_copy(array.device, scratch, guard_zone(array, side), GUARD_BYTES));
        if (memcmp(scratch, pattern, GUARD_BYTES) == 0)
            continue;
        int64_t base = side == 0 ? -(int64_t)(GUARD_BYTES / size) : (int64_t)array.buffer->count;
        for (size_t i = 0; i < GUARD_BYTES / size; i++)
            if (memcmp(scratch + i * size, pattern + i * size, size) != 0)
                note_stray(array.buffer, base + (int64_t)i, facts);
    }
    return WW_OK;
}
