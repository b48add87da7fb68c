// What the maths functions are built from.
namespace ww {

template <class To, class From> __attribute__((always_inline)) static inline To bits_as(From value)
{
    To converted;
    __builtin_memcpy(&converted, &value, sizeof converted);
    return converted;
}

// CUDA's conversions saturate. NaN becomes 0, or the top bit alone if either type has 64 bits.
template <class Integer, class Real>
__attribute__((always_inline, no_sanitize("float-cast-overflow"))) static constexpr Integer
to_integer(Real x)
{
    constexpr bool is_wide = sizeof(Integer) == 8 || sizeof(Real) == 8;
    constexpr Integer from_nan = is_wide ? Integer(1ULL << (8 * sizeof(Integer) - 1)) : 0;
    constexpr bool is_signed = Integer(-1) < 0;
    constexpr Integer highest = Integer(~0ULL >> (64 - 8 * sizeof(Integer) + is_signed));
    constexpr Integer lowest = is_signed ? -highest - 1 : 0;
    return x >= Real(highest) ? highest : x > Real(lowest) ? Integer(x) : x == x ? lowest : from_nan;
}

// NaN and -0 become 0.
template <class T> static inline T to_unit_range(T x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

} // namespace ww

// Other argument types, such as integers or a mixture, compute in double precision.
#define WW_UNARY(name, single, wide)                                                               \
    static inline float name##f(float x) { return single; }                                        \
    static inline float name(float x) { return single; }                                           \
    static inline double name(double x) { return wide; }                                           \
    template <class T, class = decltype(T() % 2)> static inline double name(T x)                   \
    {                                                                                              \
        return name(double(x));                                                                    \
    }
#define WW_BINARY(name, single, wide)                                                              \
    static inline float name##f(float x, float y) { return single; }                               \
    static inline float name(float x, float y) { return single; }                                  \
    static inline double name(double x, double y) { return wide; }                                 \
    template <class A, class B, class = decltype(double(A() + B()))>                               \
    static inline double name(A x, B y)                                                            \
    {                                                                                              \
        return name(double(x), double(y));                                                         \
    }
