// The functions that the compiler calls before a conversion or a shift whose result C++ leaves
// undefined, in place of a sanitizer's. They describe the first, and the code goes on.
extern "C" {
// Where the caller wants that: an empty string with room for WW_UNDEFINED_BYTES, or null.
WW_EXPORT char *ww_undefined;
}

namespace ww {

// As the compilers lay them out.
struct checked_type {
    unsigned short kind;
    // A float's bits. For an integer, twice their logarithm, and 1 more if it is signed.
    unsigned short format;
    char quoted_name[1];
};
struct checked_operation {
    const char *file;
    unsigned line, column;
    const checked_type *first, *second;
};

// Many threads may arrive at once. One gets the string.
WW_UNSEEN static char *claim_description()
{
    char empty = 0;
    bool is_first = ww_undefined && !__atomic_load_n(ww_undefined, __ATOMIC_RELAXED) &&
                    __atomic_compare_exchange_n(ww_undefined, &empty, '?', false, __ATOMIC_RELAXED,
                                                __ATOMIC_RELAXED);
    return is_first ? ww_undefined : nullptr;
}

WW_UNSEEN static void describe_shift(const char *file, int line)
{
    if (char *description = claim_description())
        __builtin_snprintf(description, WW_UNDEFINED_BYTES,
                           "%s:%d shifts by a count that is negative, or the type's width or more, "
                           "so the result depends on the compiler",
                           file, line);
}

extern "C" WW_UNSEEN __attribute__((used)) void
__ubsan_handle_shift_out_of_bounds(void *place, void *, void *)
{
    const checked_operation *shift = static_cast<const checked_operation *>(place);
    describe_shift(shift->file, shift->line);
}

// `bits` holds a float or a double, and points to a long double.
extern "C" WW_UNSEEN __attribute__((used)) void __ubsan_handle_float_cast_overflow(void *place,
                                                                                   void *bits)
{
    char *description = claim_description();
    if (!description)
        return;
    const checked_operation *conversion = static_cast<const checked_operation *>(place);
    union {
        void *bits;
        float single;
        double wide;
    } given = {bits};
    unsigned float_bits = conversion->first->format;
    double value = float_bits <= 32   ? given.single
                   : float_bits == 64 ? given.wide
                                      : double(*static_cast<long double *>(bits));
    __builtin_snprintf(description, WW_UNDEFINED_BYTES,
                       "%s:%u converts %g to %s, which cannot hold it"
#ifdef WW_HOST_FUNCTION
                       ", so the result depends on the compiler",
#else
                       "; write a cast there, such as (int)x, and the CPU gives a GPU's value",
#endif
                       conversion->file, conversion->line, value, conversion->second->quoted_name);
}

} // namespace ww
