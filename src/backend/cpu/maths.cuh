// CUDA's maths library for a host compiler, without <cmath>, which would take longer to compile
// than the kernel. Every function has its float overload: without one, abs(-1.5f) is silently 1.

namespace ww {

template <class To, class From> static inline To bits_as(From value)
{
    To converted;
    __builtin_memcpy(&converted, &value, sizeof converted);
    return converted;
}

// Inline and free of branches, so that a loop that calls it can be vectorised across threads.
// With x = 2^e * (1 + f) and s = f / (2 + f), log(1 + f) = 2 atanh(s) = f - s * (f - series).
template <class T, class Bits, int FractionBits, int Terms> static inline T logarithm(T x)
{
    auto choose = [](bool condition, T chosen, T otherwise) {
        Bits mask = -Bits(condition);
        return bits_as<T>((bits_as<Bits>(chosen) & mask) | (bits_as<Bits>(otherwise) & ~mask));
    };
    const T infinity = __builtin_inff();
    const Bits lowest = bits_as<Bits>(T(0.70710678118654752));
    bool is_subnormal = bits_as<Bits>(x) < Bits(1) << FractionBits;
    Bits bits = bits_as<Bits>(x * choose(is_subnormal, 0x1p60, 1));
    Bits exponent = (bits - lowest) >> FractionBits;
    T f = bits_as<T>(bits - (exponent << FractionBits)) - 1;
    T e = T(int(exponent)) - choose(is_subnormal, 60, 0);
    T s = f / (2 + f);
    T series = 0;
#pragma GCC unroll 16
    for (int term = Terms; term > 0; term--)
        series = (series + T(2) / T(2 * term + 1)) * (s * s);
    // ln 2 in two parts, of which the first multiplies exactly.
    T result = e * T(0.693359375) + (f - (s * (f - series) - e * T(-2.1219444005469058e-4)));
    T special = choose(x == 0, -infinity, choose(x < 0, __builtin_nanf(""), x));
    return choose((x > 0) & (x < infinity), result, special);
}

// CUDA's conversions saturate. NaN becomes 0, or the top bit alone if either type has 64 bits.
template <class Integer, class Real> static inline Integer to_integer(Real whole)
{
    constexpr bool is_wide = sizeof(Integer) == 8 || sizeof(Real) == 8;
    constexpr Integer from_nan = is_wide ? Integer(1ULL << (8 * sizeof(Integer) - 1)) : 0;
    constexpr bool is_signed = Integer(-1) < 0;
    constexpr Integer highest = Integer(~0ULL >> (64 - 8 * sizeof(Integer) + is_signed));
    constexpr Integer lowest = is_signed ? -highest - 1 : 0;
    return whole >= double(highest) ? highest
           : whole > double(lowest) ? Integer(whole)
                                    : (whole == whole ? lowest : from_nan);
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
#define WW_LIBRARY_UNARY(name) WW_UNARY(name, __builtin_##name##f(x), __builtin_##name(x))
#define WW_LIBRARY_BINARY(name) WW_BINARY(name, __builtin_##name##f(x, y), __builtin_##name(x, y))

// clang-format off
WW_LIBRARY_UNARY(acos) WW_LIBRARY_UNARY(acosh) WW_LIBRARY_UNARY(asin) WW_LIBRARY_UNARY(asinh)
WW_LIBRARY_UNARY(atan) WW_LIBRARY_UNARY(atanh) WW_LIBRARY_UNARY(cbrt) WW_LIBRARY_UNARY(ceil)
WW_LIBRARY_UNARY(cos) WW_LIBRARY_UNARY(cosh) WW_LIBRARY_UNARY(erf) WW_LIBRARY_UNARY(erfc)
WW_LIBRARY_UNARY(exp) WW_LIBRARY_UNARY(exp2) WW_LIBRARY_UNARY(expm1) WW_LIBRARY_UNARY(fabs)
WW_LIBRARY_UNARY(floor) WW_LIBRARY_UNARY(lgamma) WW_LIBRARY_UNARY(log10) WW_LIBRARY_UNARY(log1p)
WW_LIBRARY_UNARY(log2) WW_LIBRARY_UNARY(logb) WW_LIBRARY_UNARY(nearbyint) WW_LIBRARY_UNARY(rint)
WW_LIBRARY_UNARY(round) WW_LIBRARY_UNARY(sin) WW_LIBRARY_UNARY(sinh) WW_LIBRARY_UNARY(sqrt)
WW_LIBRARY_UNARY(tan) WW_LIBRARY_UNARY(tanh) WW_LIBRARY_UNARY(tgamma) WW_LIBRARY_UNARY(trunc)
WW_LIBRARY_BINARY(atan2) WW_LIBRARY_BINARY(copysign) WW_LIBRARY_BINARY(fdim)
WW_LIBRARY_BINARY(fmod) WW_LIBRARY_BINARY(hypot) WW_LIBRARY_BINARY(nextafter)
WW_LIBRARY_BINARY(pow) WW_LIBRARY_BINARY(remainder)

WW_UNARY(log, (ww::logarithm<float, int, 23, 4>(x)), (ww::logarithm<double, long, 52, 10>(x)))
WW_UNARY(exp10, float(pow(10.0, x)), pow(10.0, x))
WW_UNARY(rsqrt, 1 / sqrt(x), 1 / sqrt(x))
WW_UNARY(rcbrt, 1 / cbrt(x), 1 / cbrt(x))
WW_UNARY(normcdf, float(erfc(x * -0.70710678118654752) / 2), erfc(x * -0.70710678118654752) / 2)
WW_BINARY(fmin, min(x, y), min(x, y))
WW_BINARY(fmax, max(x, y), max(x, y))

namespace ww {
// Reduced exactly to a quarter turn, so that whole and half turns give exact results.
static inline double sin_pi(double x, int quarter_turns)
{
    double quarters = rint(2 * fmod(x, 2.0));
    double angle = (fmod(x, 2.0) - quarters / 2) * 3.14159265358979323846;
    int quadrant = (int(quarters) + quarter_turns) & 3;
    return (quadrant & 1 ? cos(angle) : sin(angle)) * (quadrant & 2 ? -1 : 1);
}
} // namespace ww
WW_UNARY(sinpi, float(ww::sin_pi(x, 0)), ww::sin_pi(x, 0))
WW_UNARY(cospi, float(ww::sin_pi(x, 1)), ww::sin_pi(x, 1))

#define WW_FLOAT_FUNCTIONS(T, suffix, builtin)                                                     \
    static inline T fma##suffix(T x, T y, T z) { return __builtin_fma##builtin(x, y, z); }         \
    static inline T ldexp##suffix(T x, int e) { return __builtin_ldexp##builtin(x, e); }           \
    static inline T scalbn##suffix(T x, int e) { return __builtin_scalbn##builtin(x, e); }         \
    static inline T frexp##suffix(T x, int *e) { return __builtin_frexp##builtin(x, e); }          \
    static inline T modf##suffix(T x, T *whole) { return __builtin_modf##builtin(x, whole); }      \
    static inline T remquo##suffix(T x, T y, int *q) { return __builtin_remquo##builtin(x, y, q); } \
    static inline int ilogb##suffix(T x) { return __builtin_ilogb##builtin(x); }                   \
    static inline long lrint##suffix(T x) { return ww::to_integer<long>(rint(x)); }                  \
    static inline long lround##suffix(T x) { return ww::to_integer<long>(round(x)); }                \
    static inline long long llrint##suffix(T x) { return lrint##suffix(x); }                       \
    static inline long long llround##suffix(T x) { return lround##suffix(x); }                     \
    static inline void sincos##suffix(T x, T *s, T *c) { *s = sin(x), *c = cos(x); }               \
    static inline void sincospi##suffix(T x, T *s, T *c) { *s = sinpi(x), *c = cospi(x); }
WW_FLOAT_FUNCTIONS(float, f, f)
WW_FLOAT_FUNCTIONS(float, , f)
WW_FLOAT_FUNCTIONS(double, , )

static inline float pow(float x, int y) { return powf(x, float(y)); }
static inline int abs(int x) { return x < 0 ? -x : x; }
static inline long abs(long x) { return x < 0 ? -x : x; }
static inline long long abs(long long x) { return x < 0 ? -x : x; }
static inline float abs(float x) { return fabs(x); }
static inline double abs(double x) { return fabs(x); }
static inline long labs(long x) { return abs(x); }
static inline long long llabs(long long x) { return abs(x); }
static inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }
static inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }
static inline long long llmin(long long x, long long y) { return min(x, y); }
static inline long long llmax(long long x, long long y) { return max(x, y); }
static inline uint64_t ullmin(uint64_t x, uint64_t y) { return min(x, y); }
static inline uint64_t ullmax(uint64_t x, uint64_t y) { return max(x, y); }
static inline float nanf(const char *) { return __builtin_nanf(""); }
static inline double nan(const char *) { return __builtin_nan(""); }
template <class T> static inline bool isnan(T x) { return x != x; }
template <class T> static inline bool isinf(T x) { return __builtin_isinf(double(x)); }
template <class T> static inline bool isfinite(T x) { return __builtin_isfinite(double(x)); }
template <class T> static inline bool signbit(T x) { return __builtin_signbit(double(x)); }
static inline int __isnanf(float x) { return isnan(x); }
static inline int __isinff(float x) { return isinf(x); }
static inline int __finitef(float x) { return isfinite(x); }

// The fast intrinsics are exact here, but keep the GPU's results outside their domains.
static inline float __expf(float x) { return exp(x); }
static inline float __exp10f(float x) { return exp10(x); }
static inline float __logf(float x) { return log(x); }
static inline float __log2f(float x) { return log2(x); }
static inline float __log10f(float x) { return log10(x); }
static inline float __sinf(float x) { return sin(x); }
static inline float __cosf(float x) { return cos(x); }
static inline float __tanf(float x) { return tan(x); }
static inline float __tanhf(float x) { return tanh(x); }
static inline float __powf(float x, float y) { return float(exp2(y * log2(double(x)))); }
static inline void __sincosf(float x, float *s, float *c) { sincos(x, s, c); }
static inline float __fdividef(float x, float y) { return fabs(y) > 0x1p126f ? x * (1 / y * 0) : x / y; }
static inline float fdividef(float x, float y) { return x / y; }
static inline float __saturatef(float x) { return ww::to_unit_range(x); }

static inline int __float_as_int(float x) { return ww::bits_as<int>(x); }
static inline unsigned __float_as_uint(float x) { return ww::bits_as<unsigned>(x); }
static inline float __int_as_float(int x) { return ww::bits_as<float>(x); }
static inline float __uint_as_float(unsigned x) { return ww::bits_as<float>(x); }
static inline long long __double_as_longlong(double x) { return ww::bits_as<long long>(x); }
static inline double __longlong_as_double(long long x) { return ww::bits_as<double>(x); }
static inline int __double2hiint(double x) { return int(ww::bits_as<long>(x) >> 32); }
static inline int __double2loint(double x) { return int(ww::bits_as<long>(x)); }
// clang-format on

static inline double __hiloint2double(int high, int low)
{
    return ww::bits_as<double>(long(high) << 32 | unsigned(low));
}
