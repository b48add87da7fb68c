// The intrinsics that name a rounding mode, such as __fadd_rd and __float2int_rn.
extern "C" int fesetround(int mode);

namespace ww {

// The optimiser can neither fuse across this, nor move arithmetic past it.
template <class T> WW_UNSEEN_INLINE T pinned(T value)
{
    asm volatile("" : "+m"(value) : : "memory");
    return value;
}

enum class operation { add, sub, mul, div, root, fused, convert };

template <operation Kind, class Real, class T> WW_UNSEEN_INLINE Real compute(T x, T y, T z)
{
    constexpr bool is_single = sizeof(Real) == sizeof(float);
    switch (Kind) {
    case operation::add:
        return x + y;
    case operation::sub:
        return x - y;
    case operation::mul:
        return x * y;
    case operation::div:
        return x / y;
    case operation::root:
        return is_single ? __builtin_sqrtf(x) : __builtin_sqrt(x);
    case operation::fused:
        return is_single ? __builtin_fmaf(x, y, z) : __builtin_fma(x, y, z);
    default:
        return Real(x);
    }
}

// Unseen, because lanes in lock step would otherwise take turns while the mode is changed.
template <operation Kind, class Real, class T>
WW_UNSEEN static Real in_mode(rounding mode, T x, T y = 0, T z = 0)
{
    // The values of <fenv.h>, in the order of `rounding`.
#if defined(__x86_64__)
    constexpr int codes[] = {0, 0xc00, 0x800, 0x400};
#elif defined(__aarch64__)
    constexpr int codes[] = {0, 0xc00000, 0x400000, 0x800000};
#else
#error "the rounding modes of this processor are not known"
#endif
#ifdef WW_FILTERS_BRANCHES
    // A template cannot be given a section, so its branches are seen.
    is_in_thread = false;
#endif
    if (mode != rounding::rn)
        fesetround(codes[int(mode)]);
    Real result = pinned(compute<Kind, Real>(pinned(x), pinned(y), pinned(z)));
    if (mode != rounding::rn)
        fesetround(0);
#ifdef WW_FILTERS_BRANCHES
    is_in_thread = true;
#endif
    return result;
}

// A compiler's own sequence for an unsigned 64-bit integer gives -0 for 0 when rounding down.
template <class Real, class T> static inline Real convert(rounding mode, T x)
{
    if (mode == rounding::rn || x == 0)
        return Real(x);
    return in_mode<operation::convert, Real>(mode, x);
}

} // namespace ww

#define WW_ROUNDED_BINARY(mode, T, prefix, name)                                                   \
    static inline T prefix##name##_##mode(T x, T y)                                                \
    {                                                                                              \
        return ww::in_mode<ww::operation::name, T>(ww::rounding::mode, x, y);                      \
    }
#define WW_ROUNDED_ARITHMETIC(mode, T, prefix, fused_name)                                         \
    WW_ROUNDED_BINARY(mode, T, prefix, add)                                                        \
    WW_ROUNDED_BINARY(mode, T, prefix, sub)                                                        \
    WW_ROUNDED_BINARY(mode, T, prefix, mul)                                                        \
    WW_ROUNDED_BINARY(mode, T, prefix, div)                                                        \
    static inline T prefix##rcp_##mode(T x) { return prefix##div_##mode(1, x); }                   \
    static inline T prefix##sqrt_##mode(T x)                                                       \
    {                                                                                              \
        return ww::in_mode<ww::operation::root, T>(ww::rounding::mode, x);                         \
    }                                                                                              \
    static inline T fused_name##_##mode(T x, T y, T z)                                             \
    {                                                                                              \
        return ww::in_mode<ww::operation::fused, T>(ww::rounding::mode, x, y, z);                  \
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
