// A 16-bit floating-point type, its pair and their functions. It follows float16.cuh or
// bfloat16.cuh, which give the names. Each operation is done in double precision, which is wide
// enough for the second rounding to be harmless.
struct WW_SHORT_RAW {
    unsigned short x;
};
struct alignas(4) WW_PAIR_RAW {
    unsigned short x, y;
};

struct WW_SHORT {
    typedef ww::short_format<WW_FRACTION_BITS> format;
    unsigned short bits;

    WW_SHORT() = default;
    constexpr WW_SHORT(WW_SHORT_RAW raw) : bits(raw.x) {}
    WW_SHORT(double x, ww::rounding mode = ww::rounding::rn) : bits(format::encode(x, mode)) {}
    WW_SHORT(float x) : WW_SHORT(double(x)) {}
    template <class Integer, class = decltype(Integer() % 2)>
    WW_SHORT(Integer x) : WW_SHORT(ww::integer_to_odd(+x))
    {
    }
    // Templates, so that the type is still trivial to copy.
    template <class = void> WW_SHORT(const volatile WW_SHORT &other) : bits(other.bits) {}
    template <class = void> void operator=(WW_SHORT other) volatile { bits = other.bits; }

    operator float() const { return format::decode(bits); }
    operator WW_SHORT_RAW() const { return {bits}; }
    template <class Integer, class = decltype(Integer() % 2)> explicit operator Integer() const
    {
        if constexpr (Integer(2) == Integer(1))
            return float(*this) != 0;
        else
            return ww::to_integer<Integer>(__builtin_truncf(*this));
    }
};

struct alignas(4) WW_PAIR {
    WW_SHORT x, y;

    WW_PAIR() = default;
    constexpr WW_PAIR(WW_SHORT x, WW_SHORT y) : x(x), y(y) {}
    constexpr WW_PAIR(WW_PAIR_RAW raw) : x(WW_SHORT_RAW{raw.x}), y(WW_SHORT_RAW{raw.y}) {}
    operator WW_PAIR_RAW() const { return {x.bits, y.bits}; }
};

// clang-format off
// Conversions.
static inline WW_SHORT WW_NAMED(__float2, )(float x) { return x; }
static inline WW_SHORT WW_NAMED(__double2, )(double x) { return x; }
static inline WW_SHORT WW_NAMED(__short_as_, )(short x) { return WW_SHORT_RAW{(unsigned short)x}; }
static inline WW_SHORT WW_NAMED(__ushort_as_, )(unsigned short x) { return WW_SHORT_RAW{x}; }
static inline float WW_NAMED(__, 2float)(WW_SHORT x) { return x; }
static inline short WW_NAMED(__, _as_short)(WW_SHORT x) { return x.bits; }
static inline unsigned short WW_NAMED(__, _as_ushort)(WW_SHORT x) { return x.bits; }
static inline signed char WW_NAMED(__, 2char_rz)(WW_SHORT x) { return (signed char)x; }
static inline unsigned char WW_NAMED(__, 2uchar_rz)(WW_SHORT x) { return (unsigned char)x; }

#define WW_SHORT_FROM_FLOAT(mode, T)                                                               \
    static inline WW_SHORT WW_NAMED(__float2, _##mode)(T x) { return {x, ww::rounding::mode}; }
#define WW_SHORT_AND_INTEGER(mode, name, Integer)                                                  \
    static inline WW_SHORT WW_NAMED(__##name##2, _##mode)(Integer x)                               \
    {                                                                                              \
        return {ww::integer_to_odd(x), ww::rounding::mode};                                        \
    }                                                                                              \
    static inline Integer WW_NAMED(__, 2##name##_##mode)(WW_SHORT x)                               \
    {                                                                                              \
        return ww::to_integer<Integer>(float(ww::round_whole(float(x), ww::rounding::mode)));      \
    }
WW_EACH_ROUNDING(WW_SHORT_FROM_FLOAT, float)
WW_EACH_ROUNDING(WW_SHORT_AND_INTEGER, short, short)
WW_EACH_ROUNDING(WW_SHORT_AND_INTEGER, ushort, unsigned short)
WW_EACH_ROUNDING(WW_SHORT_AND_INTEGER, int, int)
WW_EACH_ROUNDING(WW_SHORT_AND_INTEGER, uint, unsigned)
WW_EACH_ROUNDING(WW_SHORT_AND_INTEGER, ll, long long)
WW_EACH_ROUNDING(WW_SHORT_AND_INTEGER, ull, unsigned long long)

// Making pairs, and taking them apart.
static inline WW_PAIR WW_NAMED(make_, 2)(WW_SHORT x, WW_SHORT y) { return {x, y}; }
static inline WW_PAIR WW_NAMED(__halves2, 2)(WW_SHORT x, WW_SHORT y) { return {x, y}; }
static inline WW_PAIR WW_NAMED(__float2, 2_rn)(float x) { return {x, x}; }
static inline WW_PAIR WW_NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
static inline WW_PAIR WW_NAMED(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
static inline WW_PAIR WW_NAMED(__low2, 2)(WW_PAIR pair) { return {pair.x, pair.x}; }
static inline WW_PAIR WW_NAMED(__high2, 2)(WW_PAIR pair) { return {pair.y, pair.y}; }
static inline WW_PAIR WW_NAMED(__lows2, 2)(WW_PAIR a, WW_PAIR b) { return {a.x, b.x}; }
static inline WW_PAIR WW_NAMED(__highs2, 2)(WW_PAIR a, WW_PAIR b) { return {a.y, b.y}; }
static inline WW_PAIR __lowhigh2highlow(WW_PAIR pair) { return {pair.y, pair.x}; }
static inline WW_SHORT WW_NAMED(__low2, )(WW_PAIR pair) { return pair.x; }
static inline WW_SHORT WW_NAMED(__high2, )(WW_PAIR pair) { return pair.y; }
static inline float __low2float(WW_PAIR pair) { return pair.x; }
static inline float __high2float(WW_PAIR pair) { return pair.y; }
static inline float2 WW_NAMED(__, 22float2)(WW_PAIR pair) { return {pair.x, pair.y}; }
static inline WW_PAIR WW_REPEATED(WW_SHORT x) { return {x, x}; }

// Arithmetic. `result` is an expression over the doubles x, y and z.
#define WW_SHORT_UNARY(single, paired, result)                                                     \
    static inline WW_SHORT single(WW_SHORT a) { double x = float(a); return result; }              \
    static inline WW_PAIR paired(WW_PAIR a) { return {single(a.x), single(a.y)}; }
#define WW_SHORT_BINARY(single, paired, result)                                                    \
    static inline WW_SHORT single(WW_SHORT a, WW_SHORT b) { double x = float(a), y = float(b); return result; } \
    static inline WW_PAIR paired(WW_PAIR a, WW_PAIR b) { return {single(a.x, b.x), single(a.y, b.y)}; }
#define WW_SHORT_FUSED(suffix, result)                                                             \
    static inline WW_SHORT __hfma##suffix(WW_SHORT a, WW_SHORT b, WW_SHORT c)                      \
    {                                                                                              \
        double x = ww::sum_to_odd(double(float(a)) * float(b), float(c));                          \
        return result;                                                                             \
    }                                                                                              \
    static inline WW_PAIR __hfma2##suffix(WW_PAIR a, WW_PAIR b, WW_PAIR c)                         \
    {                                                                                              \
        return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                     \
    }
#define WW_SHORT_OPERATOR(T, mark, function)                                                       \
    static inline T operator mark(const T &a, const T &b) { return function(a, b); }               \
    static inline T &operator mark##=(T &a, const T &b) { return a = function(a, b); }
#define WW_SHORT_ARITHMETIC(name, mark)                                                            \
    WW_SHORT_BINARY(name, name##2, x mark y)                                                       \
    WW_SHORT_BINARY(name##_rn, name##2_rn, x mark y)                                               \
    WW_SHORT_BINARY(name##_sat, name##2_sat, ww::to_unit_range(x mark y))                          \
    WW_SHORT_OPERATOR(WW_SHORT, mark, name)                                                        \
    WW_SHORT_OPERATOR(WW_PAIR, mark, name##2)
WW_SHORT_ARITHMETIC(__hadd, +)
WW_SHORT_ARITHMETIC(__hsub, -)
WW_SHORT_ARITHMETIC(__hmul, *)
WW_SHORT_BINARY(__hdiv, __h2div, x / y)
WW_SHORT_OPERATOR(WW_SHORT, /, __hdiv)
WW_SHORT_OPERATOR(WW_PAIR, /, __h2div)
WW_SHORT_BINARY(__hmin, __hmin2, fmin(x, y))
WW_SHORT_BINARY(__hmax, __hmax2, fmax(x, y))
WW_SHORT_BINARY(__hmin_nan, __hmin2_nan, x != x || y != y ? x + y : fmin(x, y))
WW_SHORT_BINARY(__hmax_nan, __hmax2_nan, x != x || y != y ? x + y : fmax(x, y))
WW_SHORT_FUSED(, x)
WW_SHORT_FUSED(_sat, ww::to_unit_range(x))
WW_SHORT_FUSED(_relu, x <= 0 ? 0 : x)
WW_SHORT_UNARY(__hneg, __hneg2, -x)
WW_SHORT_UNARY(__habs, __habs2, fabs(x))
WW_SHORT_UNARY(hrcp, h2rcp, 1 / x)
WW_SHORT_UNARY(htanh_approx, h2tanh_approx, tanh(x))

#define WW_SHORT_MATHS(name) WW_SHORT_UNARY(h##name, h2##name, name(x))
WW_SHORT_MATHS(ceil) WW_SHORT_MATHS(floor) WW_SHORT_MATHS(rint) WW_SHORT_MATHS(trunc)
WW_SHORT_MATHS(sqrt) WW_SHORT_MATHS(rsqrt) WW_SHORT_MATHS(sin) WW_SHORT_MATHS(cos)
WW_SHORT_MATHS(exp) WW_SHORT_MATHS(exp2) WW_SHORT_MATHS(exp10) WW_SHORT_MATHS(tanh)
WW_SHORT_MATHS(log) WW_SHORT_MATHS(log2) WW_SHORT_MATHS(log10)

#define WW_SHORT_STEP(T, mark, change, one)                                                        \
    static inline T &operator mark(T &a) { return a change one; }                                  \
    static inline T operator mark(T &a, int) { T old = a; mark a; return old; }
WW_SHORT_STEP(WW_SHORT, ++, +=, WW_SHORT(1))
WW_SHORT_STEP(WW_SHORT, --, -=, WW_SHORT(1))
WW_SHORT_STEP(WW_PAIR, ++, +=, WW_PAIR(1, 1))
WW_SHORT_STEP(WW_PAIR, --, -=, WW_PAIR(1, 1))
static inline WW_SHORT operator+(const WW_SHORT &a) { return a; }
static inline WW_PAIR operator+(const WW_PAIR &a) { return a; }
static inline WW_SHORT operator-(const WW_SHORT &a) { return __hneg(a); }
static inline WW_PAIR operator-(const WW_PAIR &a) { return __hneg2(a); }

// Comparisons. Those that end in `u` are true when an operand is NaN, and the others false.
#define WW_SHORT_TEST(name, result)                                                                \
    static inline bool __h##name(WW_SHORT a, WW_SHORT b) { float x = a, y = b; return result; }    \
    static inline WW_PAIR __h##name##2(WW_PAIR a, WW_PAIR b)                                       \
    {                                                                                              \
        return {float(__h##name(a.x, b.x)), float(__h##name(a.y, b.y))};                           \
    }                                                                                              \
    static inline bool __hb##name##2(WW_PAIR a, WW_PAIR b)                                         \
    {                                                                                              \
        return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                         \
    }                                                                                              \
    static inline unsigned __h##name##2_mask(WW_PAIR a, WW_PAIR b)                                 \
    {                                                                                              \
        return 0xffffu * __h##name(a.x, b.x) | 0xffff0000u * __h##name(a.y, b.y);                  \
    }
#define WW_SHORT_COMPARISON(name, mark, as_operator)                                               \
    WW_SHORT_TEST(name, x == x && y == y && x mark y)                                              \
    WW_SHORT_TEST(name##u, x != x || y != y || x mark y)                                           \
    static inline bool operator mark(const WW_SHORT &a, const WW_SHORT &b)                         \
    {                                                                                              \
        return __h##as_operator(a, b);                                                             \
    }                                                                                              \
    static inline bool operator mark(const WW_PAIR &a, const WW_PAIR &b)                           \
    {                                                                                              \
        return __hb##as_operator##2(a, b);                                                         \
    }
WW_SHORT_COMPARISON(eq, ==, eq)
WW_SHORT_COMPARISON(ne, !=, neu)
WW_SHORT_COMPARISON(lt, <, lt)
WW_SHORT_COMPARISON(le, <=, le)
WW_SHORT_COMPARISON(gt, >, gt)
WW_SHORT_COMPARISON(ge, >=, ge)
static inline bool __hisnan(WW_SHORT a) { return a != a; }
static inline int __hisinf(WW_SHORT a) { return isinf(float(a)) ? (float(a) < 0 ? -1 : 1) : 0; }
static inline WW_PAIR __hisnan2(WW_PAIR a) { return __hneu2(a, a); }

#ifndef WW_HOST_FUNCTION
WW_AT_CALLER WW_SHORT atomicAdd(WW_SHORT *address, WW_SHORT value)
{
    auto add = [=](unsigned short old) { return __hadd(WW_SHORT_RAW{old}, value).bits; };
    return WW_SHORT_RAW{ww::update(&address->bits, add)};
}

WW_AT_CALLER WW_PAIR atomicAdd(WW_PAIR *address, WW_PAIR value)
{
    auto add = [=](unsigned old) { return ww::bits_as<unsigned>(ww::bits_as<WW_PAIR>(old) + value); };
    return ww::bits_as<WW_PAIR>(ww::update(reinterpret_cast<unsigned *>(address), add));
}
#endif

#ifdef WW_SHUFFLES
WW_SHUFFLES(WW_SHORT)
WW_SHUFFLES(WW_PAIR)
#endif
// clang-format on

#undef WW_SHORT
#undef WW_PAIR
#undef WW_SHORT_RAW
#undef WW_PAIR_RAW
#undef WW_NAMED
#undef WW_REPEATED
#undef WW_FRACTION_BITS
