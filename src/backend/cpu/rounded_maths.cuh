// The intrinsics that name a rounding mode, such as __fadd_rd and __float2int_rn.
extern "C" int fesetround(int mode);

namespace ww {

// The optimiser can neither fuse across this, nor move arithmetic past it.
template <class T> static inline T pinned(T value)
{
    asm volatile("" : "+m"(value) : : "memory");
    return value;
}

template <class Operation, class... T>
static inline auto in_mode(rounding mode, Operation operation, T... operands)
{
    // The values of <fenv.h>, in the order of `rounding`.
#if defined(__x86_64__)
    constexpr int codes[] = {0, 0xc00, 0x800, 0x400};
#elif defined(__aarch64__)
    constexpr int codes[] = {0, 0xc00000, 0x400000, 0x800000};
#else
#error "the rounding modes of this processor are not known"
#endif
    if (mode != rounding::rn)
        fesetround(codes[int(mode)]);
    auto result = pinned(operation(pinned(operands)...));
    if (mode != rounding::rn)
        fesetround(0);
    return result;
}

// A compiler's own sequence for an unsigned 64-bit integer gives -0 for 0 when rounding down.
template <class Real, class T> static inline Real convert(rounding mode, T x)
{
    if (mode == rounding::rn || x == 0)
        return Real(x);
    return in_mode(mode, [](T x) { return Real(x); }, x);
}

} // namespace ww

#define WW_ROUNDED_BINARY(name, mode, T, mark)                                                     \
    static inline T name##_##mode(T x, T y)                                                        \
    {                                                                                              \
        return ww::in_mode(ww::rounding::mode, [](T x, T y) { return x mark y; }, x, y);           \
    }
#define WW_ROUNDED_ARITHMETIC(mode, T, prefix, fused)                                              \
    WW_ROUNDED_BINARY(prefix##add, mode, T, +)                                                     \
    WW_ROUNDED_BINARY(prefix##sub, mode, T, -)                                                     \
    WW_ROUNDED_BINARY(prefix##mul, mode, T, *)                                                     \
    WW_ROUNDED_BINARY(prefix##div, mode, T, /)                                                     \
    static inline T prefix##rcp_##mode(T x) { return prefix##div_##mode(1, x); }                   \
    static inline T prefix##sqrt_##mode(T x)                                                       \
    {                                                                                              \
        return ww::in_mode(ww::rounding::mode, [](T x) { return sqrt(x); }, x);                    \
    }                                                                                              \
    static inline T fused##_##mode(T x, T y, T z)                                                  \
    {                                                                                              \
        auto operation = [](T x, T y, T z) { return fma(x, y, z); };                               \
        return ww::in_mode(ww::rounding::mode, operation, x, y, z);                                \
    }
WW_EACH_ROUNDING(WW_ROUNDED_ARITHMETIC, float, __f, __fmaf)
WW_EACH_ROUNDING(WW_ROUNDED_ARITHMETIC, double, __d, __fma)

#define WW_TO_REAL(mode, name, From, Real)                                                         \
    static inline Real __##name##2##Real##_##mode(From x)                                          \
    {                                                                                              \
        return ww::convert<Real>(ww::rounding::mode, x);                                           \
    }
#define WW_REAL_AND_INTEGER(mode, Real, name, Integer)                                             \
    WW_TO_REAL(mode, name, Integer, Real)                                                          \
    static inline Integer __##Real##2##name##_##mode(Real x)                                       \
    {                                                                                              \
        return ww::to_integer<Integer>(Real(ww::round_whole(x, ww::rounding::mode)));              \
    }
#define WW_ROUNDED_CONVERSIONS(mode, Real)                                                         \
    WW_REAL_AND_INTEGER(mode, Real, int, int)                                                      \
    WW_REAL_AND_INTEGER(mode, Real, uint, unsigned)                                                \
    WW_REAL_AND_INTEGER(mode, Real, ll, long long)                                                 \
    WW_REAL_AND_INTEGER(mode, Real, ull, unsigned long long)
WW_EACH_ROUNDING(WW_ROUNDED_CONVERSIONS, float)
WW_EACH_ROUNDING(WW_ROUNDED_CONVERSIONS, double)
WW_EACH_ROUNDING(WW_TO_REAL, double, double, float)

static inline float __frsqrt_rn(float x) { return float(rsqrt(double(x))); }
