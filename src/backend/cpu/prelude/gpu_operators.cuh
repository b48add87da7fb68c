// Casts and shifts that give a GPU's values where C++ gives none. operator_marks.c puts
// the macros into the kernel, each where it changes no grouping:
//
//     (int)x       (int) WW_CAST(int) x
//     y = x        y = WW_ASSIGN(y) x
//     a << b       a << WW_SHIFT(<<) b
//     a >>= b      a >>= WW_SHIFT(>>=) b
#ifdef WW_HOST_OPERATORS
#define WW_CAST(...)
#define WW_ASSIGN(target)
#define WW_SHIFT(mark)
#define WW_ROTATING_SHIFT(mark)
#else
#define WW_CAST(...) (typename ww::cast_by<__VA_ARGS__>::type)
#define WW_ASSIGN(target) ww::assigned_to<decltype(target)>() =
#define WW_SHIFT(mark) ww::shift{nullptr, 0} mark
#define WW_ROTATING_SHIFT(mark) ww::shift{__FILE__, __LINE__} mark
#endif

namespace ww {

template <bool Holds> struct only_if {};
template <> struct only_if<true> {
    typedef int type;
};

// A GPU converts a float to 32 bits or to 64, with saturation, and then drops any spare bits.
template <class Integer, class Wide> struct cast {
    Integer value;

    constexpr cast(float x) : value(Integer(to_integer<Wide>(x))) {}
    constexpr cast(double x) : value(Integer(to_integer<Wide>(x))) {}
    template <class T, typename only_if<!__is_class(T)>::type = 0>
    constexpr cast(T other) : value((Integer)other)
    {
    }
    template <class T, typename only_if<__is_class(T)>::type = 0>
    constexpr cast(const T &object) : value((Integer)object)
    {
    }
    constexpr operator Integer() const { return value; }
};

// A cast to anything but an integer is merely repeated.
template <class T> struct cast_by {
    typedef T type;
};
#define WW_CAST_BY(Integer, Wide)                                                                  \
    template <> struct cast_by<Integer> {                                                          \
        typedef cast<Integer, Wide> type;                                                          \
    };                                                                                             \
    template <> struct cast_by<const Integer> : cast_by<Integer> {};
#define WW_CASTS_BY(Integer, Wide)                                                                 \
    WW_CAST_BY(signed Integer, Wide) WW_CAST_BY(unsigned Integer, unsigned Wide)
WW_CASTS_BY(char, int)
WW_CASTS_BY(short, int)
WW_CASTS_BY(int, int)
WW_CASTS_BY(long, long)
WW_CASTS_BY(long long, long long)
#ifdef __CHAR_UNSIGNED__
WW_CAST_BY(char, unsigned)
#else
WW_CAST_BY(char, int)
#endif

// Converts a float that is assigned to an integer, and passes anything else on.
template <class Target, class Cast = typename cast_by<Target>::type> struct assigned_to {
    template <class T> constexpr T operator=(T value) const { return value; }
};
template <class Target, class Integer, class Wide> struct assigned_to<Target, cast<Integer, Wide>> {
    template <class T> constexpr T operator=(T value) const { return value; }
    constexpr Integer operator=(float x) const { return cast<Integer, Wide>(x); }
    constexpr Integer operator=(double x) const { return cast<Integer, Wide>(x); }
};
template <class Target> struct assigned_to<Target &, Target &> : assigned_to<Target> {
    using assigned_to<Target>::operator=;
};

// A GPU reads a count as 32 unsigned bits, and from the type's width up shifts every bit out. But
// where its compiler makes one rotation of two shifts, a count beyond the width wraps. A shift that
// may be half of a rotation has its place here, to be named in that case.
struct shift {
    const char *file;
    int line;

    template <class T> constexpr bool keeps_bits(unsigned count) const
    {
        if (file && count > 8 * sizeof(T))
            describe_shift(file, line);
        return count < 8 * sizeof(T);
    }
    template <class T> constexpr T left(T value, unsigned count) const
    {
        return keeps_bits<T>(count) ? value << count % (8 * sizeof(T)) : 0;
    }
    template <class T> constexpr T right(T value, unsigned count) const
    {
        return keeps_bits<T>(count) ? value >> count % (8 * sizeof(T)) : -T(value < 0);
    }
};

// What a shift makes of its first operand, and an assigning shift of its second.
template <class T> struct shifted {
    shift how;
    T value;
};
struct shift_count {
    shift how;
    unsigned count;
};

#define WW_SHIFT_OPERATORS(mark, direction)                                                        \
    template <class T> constexpr auto operator mark(T value, shift how)                            \
    {                                                                                              \
        return shifted<decltype(value << 0)>{how, value};                                          \
    }                                                                                              \
    template <class T, class Count> constexpr T operator mark(shifted<T> first, Count count)       \
    {                                                                                              \
        return first.how.direction(first.value, unsigned(count << 0));                             \
    }                                                                                              \
    template <class Count> constexpr shift_count operator mark##=(shift how, Count count)          \
    {                                                                                              \
        return {how, unsigned(count << 0)};                                                        \
    }                                                                                              \
    template <class T> constexpr T &operator mark##=(T &target, shift_count second)                \
    {                                                                                              \
        target = second.how.direction(+target, second.count);                                      \
        return target;                                                                             \
    }
WW_SHIFT_OPERATORS(<<, left)
WW_SHIFT_OPERATORS(>>, right)

} // namespace ww
