// NumPy's elementwise functions. Their arguments have one type, as in a ufunc's inner function, and
// 16-bit floats come as floats. Integers wrap, and nothing here is undefined or traps.
// Nothing here may loop: see looping_operations.cuh.
namespace np {

#define NP_FUNCTION static __device__ __forceinline__
#define NP_UNARY(name, ...) template <class T> NP_FUNCTION auto name(T x) { return __VA_ARGS__; }
#define NP_BINARY(name, ...) template <class T> NP_FUNCTION auto name(T x, T y) { return __VA_ARGS__; }

// Functions of hundreds of instructions are not inlined, since a copy for each use in a long graph
// would take a minute to compile. Most are long on a GPU alone: a host calls its library.
#if WW_ON_HOST
#define NP_LONG_FUNCTION NP_FUNCTION
#define NP_LONG_ON_HOST static __device__ __attribute__((noinline))
#else
#define NP_LONG_FUNCTION static __device__ __noinline__
#define NP_LONG_ON_HOST NP_FUNCTION
#endif
#define NP_LONG_UNARY(name, ...) template <class T> NP_LONG_FUNCTION T name(T x) { return __VA_ARGS__; }
#define NP_LONG_BINARY(name, ...) template <class T> NP_LONG_FUNCTION T name(T x, T y) { return __VA_ARGS__; }

template <class T> constexpr bool is_float = T(0.5) != T(0) && T(0.5) != T(1);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr bool is_bool = T(2) == T(1);

// The type in which arithmetic wraps.
template <class T, bool IsFloat = is_float<T>, bool IsWide = sizeof(T) == 8> struct wrapping {
    typedef uint32_t type;
};
template <class T> struct wrapping<T, false, true> {
    typedef uint64_t type;
};
template <class T, bool IsWide> struct wrapping<T, true, IsWide> {
    typedef T type;
};
NP_UNARY(wrap, typename wrapping<T>::type(x))

// A float beyond an integer's range gives what it does in NumPy on x86-64.
template <class To, class T> NP_FUNCTION To to(T x)
{
    if constexpr (!is_float<T> || is_float<To> || is_bool<To>)
        return To(x);
    else if constexpr (sizeof(To) < 4 || (sizeof(To) == 4 && is_signed<To>))
        return To(int32_t(::fabs(x) < T(0x1p31) ? x : T(-0x1p31)));
    else if (sizeof(To) == 8 && !is_signed<To> && x >= T(0x1p63))
        return x < T(0x1p64) ? To(uint64_t(x)) : To(0);
    else
        return To(int64_t(::fabs(x) < T(0x1p63) ? x : T(-0x1p63)));
}

template <class Short> NP_LONG_ON_HOST float rounded_to(double x) { return float(Short(x)); }
template <class Short, class T> NP_LONG_ON_HOST float rounded_to(T x) { return float(Short(float(x))); }

// Divides `rest` by `length`, and gives the remainder. `inverse` is 2^64 / length, rounded up.
NP_FUNCTION int take_coordinate(int &rest, int length, uint64_t inverse)
{
    int whole = rest;
    rest = int(__umul64hi(uint32_t(whole), inverse));
    return whole - rest * length;
}

NP_FUNCTION int64_t take_coordinate(int64_t &rest, int64_t length)
{
    int64_t whole = rest;
    rest /= length;
    return whole - rest * length;
}

template <class T> NP_FUNCTION auto element_at(const T *table, int64_t index)
{
    return ww_vectors::computed_as<T>(table[index]);
}

// Comparisons and choices

#define NP_COMPARISON(name, sign)                                                                  \
    NP_BINARY(name, x sign y)                                                                      \
    NP_FUNCTION bool name(int64_t x, uint64_t y) { return x < 0 ? 0 sign 1 : uint64_t(x) sign y; } \
    NP_FUNCTION bool name(uint64_t x, int64_t y) { return y < 0 ? 1 sign 0 : x sign uint64_t(y); }
NP_COMPARISON(equal, ==)
NP_COMPARISON(not_equal, !=)
NP_COMPARISON(less, <)
NP_COMPARISON(less_equal, <=)
NP_COMPARISON(greater, >)
NP_COMPARISON(greater_equal, >=)

template <class T> NP_FUNCTION T where(bool condition, T x, T y) { return condition ? x : y; }
NP_BINARY(maximum, where<T>((x > y) | (x != x), x, y))
NP_BINARY(minimum, where<T>((x < y) | (x != x), x, y))
NP_BINARY(fmax, where<T>((x > y) | (y != y), x, y))
NP_BINARY(fmin, where<T>((x < y) | (y != y), x, y))

NP_UNARY(isnan, x != x)
NP_UNARY(isfinite, wrap(x) - wrap(x) == 0)
NP_UNARY(isinf, bool(!np::isnan(x) & !np::isfinite(x)))
NP_UNARY(signbit, ::copysign(T(1), x) < 0)

NP_UNARY(logical_not, x == T(0))
NP_BINARY(logical_and, bool(bool(x) & bool(y)))
NP_BINARY(logical_or, bool(bool(x) | bool(y)))
NP_BINARY(logical_xor, bool(x) != bool(y))

// Arithmetic

// CUDA 13.0's assembler loses an integer's negation inside a min or a max of three, and does not
// wrap one of 16 bits. A difference may be simplified to a negation. So both pass through a zero
// that no compiler can see: these grids have one layer.
template <class T> NP_FUNCTION T hidden(T x)
{
    if constexpr (WW_ON_HOST || is_float<T>)
        return x;
    else
        return x ^ (gridDim.z - 1);
}

NP_BINARY(add, T(wrap(x) + wrap(y)))
NP_BINARY(subtract, T(hidden(wrap(x) - wrap(y))))
NP_BINARY(multiply, T(wrap(x) * wrap(y)))
NP_BINARY(divide, x / y)
NP_UNARY(positive, x)
NP_UNARY(conjugate, x)
NP_UNARY(negative, T(hidden(-wrap(x))))
NP_UNARY(square, multiply(x, x))
NP_UNARY(sign, where<T>(x != x, x, T((x > T(0)) - (x < T(0)))))
NP_UNARY(absolute, where<T>(x < T(0), negative(x), x))
NP_FUNCTION float absolute(float x) { return ::fabs(x); }
NP_FUNCTION double absolute(double x) { return ::fabs(x); }
NP_BINARY(heaviside, x != x ? x : x == 0 ? y : T(x > 0))

template <class T> NP_FUNCTION T reciprocal(T x)
{
    if constexpr (is_float<T>)
        return 1 / x;
    else
        return x == 1 || (is_signed<T> && x == T(-1)) ? x : T(0);
}

template <class T> NP_LONG_FUNCTION T fmod(T x, T y)
{
    if constexpr (is_float<T>)
        return ::fmod(x, y);
    else
        return y == 0 || (is_signed<T> && y == T(-1)) ? T(0) : T(x % y);
}

template <class T> NP_FUNCTION bool is_rounded_up(T rest, T y)
{
    return rest != 0 && (rest < T(0)) != (y < T(0));
}

template <class T> NP_LONG_FUNCTION T remainder(T x, T y)
{
    T rest = np::fmod(x, y);
    if constexpr (is_float<T>)
        rest = rest == 0 ? ::copysign(T(0), y) : rest;
    return is_rounded_up(rest, y) ? T(rest + y) : rest;
}

template <class T> NP_LONG_FUNCTION T floor_divide(T x, T y)
{
    T rest = np::fmod(x, y);
    if constexpr (is_float<T>) {
        T quotient = (x - rest) / y - T(is_rounded_up(rest, y));
        T whole = ::floor(quotient);
        if (y == 0)
            return x / y;
        return quotient == 0 ? ::copysign(T(0), x / y) : quotient - whole > T(0.5) ? whole + 1 : whole;
    } else {
        if (y == 0 || (is_signed<T> && y == T(-1)))
            return multiply(x, y);
        return T(x / y - is_rounded_up(rest, y));
    }
}

// The usual exponents are exact, as NumPy's operator makes them.
template <class T> NP_LONG_FUNCTION T float_power(T x, T y)
{
    if (y == 2 || y == 1 || y == -1)
        return y == 2 ? x * x : y == 1 ? x : 1 / x;
    return y == T(0.5) && x > 0 ? ::sqrt(x) : ::pow(x, y);
}

// Bits

template <class T> constexpr uint64_t bit_count = 8 * sizeof(T);
NP_BINARY(bitwise_and, T(x & y))
NP_BINARY(bitwise_or, T(x | y))
NP_BINARY(bitwise_xor, T(x ^ y))
NP_UNARY(invert, T(is_bool<T> ? !x : ~wrap(x)))
NP_BINARY(left_shift, T(uint64_t(y) < bit_count<T> ? wrap(x) << y : 0))
NP_BINARY(right_shift, uint64_t(y) < bit_count<T> ? T(x >> y) : T(-(x < T(0))))
NP_UNARY(bitwise_count, uint8_t(__popcll(uint64_t(absolute(x)) & ~0ULL >> (64 - bit_count<T>))))

// Functions of floats

#define NP_ROUNDING(name)                                                                          \
    NP_UNARY(name, x)                                                                              \
    NP_FUNCTION float name(float x) { return ::name(x); }                                          \
    NP_FUNCTION double name(double x) { return ::name(x); }
NP_ROUNDING(floor)
NP_ROUNDING(ceil)
NP_ROUNDING(trunc)
NP_ROUNDING(rint)

#define NP_LONG_FOR_DOUBLES(name)                                                                  \
    NP_FUNCTION float name(float x) { return ::name(x); }                                          \
    NP_LONG_FUNCTION double name(double x) { return ::name(x); }

NP_UNARY(fabs, ::fabs(x))
NP_UNARY(sqrt, ::sqrt(x))
NP_LONG_UNARY(cbrt, ::cbrt(x))
NP_LONG_FOR_DOUBLES(exp)
NP_LONG_FOR_DOUBLES(exp2)
NP_LONG_UNARY(expm1, ::expm1(x))
NP_LONG_FOR_DOUBLES(log)
NP_LONG_FOR_DOUBLES(log2)
NP_LONG_FOR_DOUBLES(log10)
NP_LONG_UNARY(log1p, ::log1p(x))
NP_LONG_UNARY(sin, ::sin(x))
NP_LONG_UNARY(cos, ::cos(x))
NP_LONG_UNARY(tan, ::tan(x))
NP_LONG_UNARY(sinh, ::sinh(x))
NP_LONG_UNARY(cosh, ::cosh(x))
NP_LONG_UNARY(tanh, ::tanh(x))
NP_LONG_UNARY(arcsin, ::asin(x))
NP_LONG_UNARY(arccos, ::acos(x))
NP_LONG_UNARY(arctan, ::atan(x))
NP_LONG_UNARY(arcsinh, ::asinh(x))
NP_LONG_UNARY(arccosh, ::acosh(x))
NP_LONG_UNARY(arctanh, ::atanh(x))
NP_LONG_BINARY(arctan2, ::atan2(x, y))
NP_LONG_BINARY(hypot, ::hypot(x, y))
NP_BINARY(copysign, ::copysign(x, y))
NP_BINARY(nextafter, ::nextafter(x, y))

constexpr double pi = 3.141592653589793;
NP_UNARY(deg2rad, x * (T(pi) / T(180)))
NP_UNARY(rad2deg, x * (T(180) / T(pi)))
NP_UNARY(radians, deg2rad(x))
NP_UNARY(degrees, rad2deg(x))
NP_LONG_BINARY(logaddexp, x == y ? x + T(0.6931471805599453) : maximum(x, y) + ::log1p(::exp(-::fabs(x - y))))
NP_LONG_BINARY(logaddexp2, x == y ? x + 1 : maximum(x, y) + T(1.4426950408889634) * ::log1p(::exp2(-::fabs(x - y))))

} // namespace np
