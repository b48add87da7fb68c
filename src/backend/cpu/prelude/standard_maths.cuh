// The standard maths functions for a kernel, without <cmath>, which would take longer to compile
// than the kernel. Every function has its float overload: without one, abs(-1.5f) is silently 1.

namespace ww {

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

} // namespace ww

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
WW_BINARY(fmin, min(x, y), min(x, y))
WW_BINARY(fmax, max(x, y), max(x, y))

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
    static inline void sincos##suffix(T x, T *s, T *c) { *s = sin(x), *c = cos(x); }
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
static inline float nanf(const char *) { return __builtin_nanf(""); }
static inline double nan(const char *) { return __builtin_nan(""); }
template <class T> static inline bool isnan(T x) { return x != x; }
template <class T> static inline bool isinf(T x) { return __builtin_isinf(double(x)); }
template <class T> static inline bool isfinite(T x) { return __builtin_isfinite(double(x)); }
template <class T> static inline bool signbit(T x) { return __builtin_signbit(double(x)); }
// clang-format on
