// std::numeric_limits, for both back ends. Other types have none, rather than zeros.
namespace std {

template <class T> struct numeric_limits;
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};

template <class T> struct ww_integer_limits {
    static constexpr bool is_specialized = true, is_integer = true, is_exact = true;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false;
    static constexpr bool is_signed = T(-1) < T(1);
    static constexpr int radix = 2, digits = 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 30103 / 100000;
    static constexpr T max() { return T(~0ULL >> (64 - digits)); }
    static constexpr T min() { return T(~max()); }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
};
#define WW_INTEGER_LIMITS(T)                                                                       \
    template <> struct numeric_limits<signed T> : ww_integer_limits<signed T> {};                  \
    template <> struct numeric_limits<unsigned T> : ww_integer_limits<unsigned T> {};
WW_INTEGER_LIMITS(char)
WW_INTEGER_LIMITS(short)
WW_INTEGER_LIMITS(int)
WW_INTEGER_LIMITS(long)
WW_INTEGER_LIMITS(long long)
template <> struct numeric_limits<char> : ww_integer_limits<char> {};

template <class T> struct ww_real_limits {
    static constexpr bool is_specialized = true, is_integer = false, is_exact = false;
    static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true;
    static constexpr bool is_signed = true;
    static constexpr int radix = 2;
    static constexpr T infinity() { return WW_INFINITY; }
    static constexpr T quiet_NaN() { return WW_NAN; }
};

template <> struct numeric_limits<float> : ww_real_limits<float> {
    static constexpr int digits = 24, digits10 = 6, min_exponent = -125, max_exponent = 128;
    static constexpr float max() { return 0x1.fffffep127f; }
    static constexpr float min() { return 0x1p-126f; }
    static constexpr float lowest() { return -max(); }
    static constexpr float epsilon() { return 0x1p-23f; }
    static constexpr float denorm_min() { return 0x1p-149f; }
};

template <> struct numeric_limits<double> : ww_real_limits<double> {
    static constexpr int digits = 53, digits10 = 15, min_exponent = -1021, max_exponent = 1024;
    static constexpr double max() { return 0x1.fffffffffffffp1023; }
    static constexpr double min() { return 0x1p-1022; }
    static constexpr double lowest() { return -max(); }
    static constexpr double epsilon() { return 0x1p-52; }
    static constexpr double denorm_min() { return 0x1p-1074; }
};

} // namespace std
