// The functions that the compiler calls before a conversion or a shift whose result C++ leaves
// undefined, in place of a sanitizer's. They pass it to undefined.c, which costs less to compile than
// describing it here would, and the code goes on.
extern "C" {
// As in cpu_function, and in undefined.h.
WW_EXPORT char *ww_undefined;
WW_EXPORT void (*ww_describe_undefined)(char *, const void *place, const void *bits, bool is_shift,
                                        bool is_host_function);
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

WW_UNSEEN_INLINE void describe(const void *place, const void *bits, bool is_shift)
{
#ifdef WW_HOST_FUNCTION
    constexpr bool is_host_function = true;
#else
    constexpr bool is_host_function = false;
#endif
    // A constructor runs before the function is set.
    if (ww_undefined)
        ww_describe_undefined(ww_undefined, place, bits, is_shift, is_host_function);
}

WW_UNSEEN static void describe_shift(const char *file, int line)
{
    checked_operation place = {file, unsigned(line)};
    describe(&place, nullptr, true);
}

} // namespace ww

extern "C" {
WW_UNSEEN __attribute__((used)) void __ubsan_handle_shift_out_of_bounds(void *place, void *, void *)
{
    ww::describe(place, nullptr, true);
}

WW_UNSEEN __attribute__((used)) void __ubsan_handle_float_cast_overflow(void *place, void *bits)
{
    ww::describe(place, bits, false);
}
}
