/* Describing a conversion or a shift whose result C++ leaves undefined, for undefined.cuh. */
#include "backend/cpu/undefined.h"

#include <string.h>

/* These three are as the compilers lay them out. */
typedef struct source_place {
    const char *file;
    unsigned line;
    unsigned column;
} source_place;

typedef struct checked_type {
    uint16_t kind;
    uint16_t float_bits;
    char quoted_name[];
} checked_type;

typedef struct checked_conversion {
    source_place place;
    const checked_type *from;
    const checked_type *to;
} checked_conversion;

/* `bits` holds a float or a double, and points to a long double. */
static double read_value(const checked_type *type, const void *bits)
{
    float single;
    double wide;
    memcpy(&single, (const void *)&bits, sizeof single);
    memcpy(&wide, (const void *)&bits, sizeof wide);
    if (type->float_bits > 64)
        return (double)*(const long double *)bits;
    return type->float_bits == 64 ? wide : single;
}

/* Many threads may arrive at once. One gets the string. */
static bool claim(char *description)
{
    char empty = '\0';
    return !__atomic_load_n(description, __ATOMIC_RELAXED) &&
           __atomic_compare_exchange_n(description, &empty, '?', false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
}

void cpu_describe_undefined(char *description, const void *place, const void *bits, bool is_shift,
                            bool is_host_function)
{
    if (!claim(description))
        return;
    const source_place *where = place;
    if (is_shift) {
        string_format(description, UNDEFINED_BYTES,
                      "%s:%u shifts by a count that is negative, or the type's width or more, so "
                      "the result depends on the compiler",
                      where->file, where->line);
        return;
    }
    const checked_conversion *conversion = place;
    string_format(
        description, UNDEFINED_BYTES, "%s:%u converts %g to %s, which cannot hold it%s",
        where->file, where->line, read_value(conversion->from, bits), conversion->to->quoted_name,
        is_host_function ? ", so the result depends on the compiler"
                         : "; write a cast there, such as (int)x, and the CPU gives a GPU's value");
}
