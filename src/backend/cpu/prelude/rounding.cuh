// The four rounding modes, and rounding to the 16-bit formats.
namespace ww {

// A GPU does these within an instruction, so their branches and arithmetic are not the kernel's.
// What they call has to be inlined, or it would be seen.
#if defined(WW_INSTRUMENTED) && !defined(WW_FILTERS_BRANCHES)
#define WW_IN_HARDWARE WW_UNSEEN
#else
#define WW_IN_HARDWARE inline
#endif

// Named after the suffixes of CUDA's functions: to nearest, toward zero, up and down.
enum class rounding { rn, rz, ru, rd };

#define WW_EACH_ROUNDING(define, ...)                                                              \
    define(rn, __VA_ARGS__) define(rz, __VA_ARGS__) define(ru, __VA_ARGS__) define(rd, __VA_ARGS__)

__attribute__((always_inline)) static inline double round_whole(double x, rounding mode)
{
    return mode == rounding::rn   ? __builtin_rint(x)
           : mode == rounding::rz ? __builtin_trunc(x)
           : mode == rounding::ru ? __builtin_ceil(x)
                                  : __builtin_floor(x);
}

// An inexact sum gets an odd last bit, so that rounding it to fewer bits gives what rounding the
// exact sum would.
static WW_IN_HARDWARE double sum_to_odd(double a, double b)
{
    double sum = a + b;
    double part_of_b = sum - a;
    double error = (a - (sum - part_of_b)) + (b - part_of_b);
    long bits = bits_as<long>(sum);
    if ((error < 0 || error > 0) && bits % 2 == 0)
        bits += (error > 0) == (sum > 0) ? 1 : -1;
    return bits_as<double>(bits);
}

template <class Integer> static inline double integer_to_odd(Integer x)
{
    if constexpr (sizeof x < sizeof(double))
        return x;
    else
        return sum_to_odd(double(x >> 32) * 0x1p32, double(x & 0xffffffff));
}

template <int FractionBits> struct short_format {
    static constexpr int lowest_exponent = 2 - (1 << (14 - FractionBits));
    static constexpr unsigned sign = 0x8000;
    static constexpr unsigned infinity = 0x7fff >> FractionBits << FractionBits;
    static constexpr unsigned not_a_number = 0x7fff;

    __attribute__((always_inline)) static double power_of_two(long exponent)
    {
        return bits_as<double>((exponent + 1023) << 52);
    }

    static WW_IN_HARDWARE float decode(unsigned bits)
    {
        if constexpr (FractionBits == 7)
            return bits_as<float>(bits << 16);
        unsigned magnitude = bits & ~sign;
        if (magnitude > infinity)
            return bits_as<float>(0x7fffffff);
        int field = magnitude >> FractionBits;
        int steps = field > 0 ? field - 1 : 0;
        float value = magnitude == infinity
                          ? __builtin_inff()
                          : float((magnitude - (steps << FractionBits)) *
                                  power_of_two(lowest_exponent + steps - FractionBits));
        return bits & sign ? -value : value;
    }

    static WW_IN_HARDWARE unsigned short encode(double x, rounding mode)
    {
        if (x != x)
            return not_a_number;
        unsigned own_sign = bits_as<long>(x) < 0 ? sign : 0;
        if (__builtin_isinf(x))
            return own_sign | infinity;
        long exponent = (bits_as<long>(x) >> 52 & 0x7ff) - 1023;
        exponent = exponent < lowest_exponent ? lowest_exponent : exponent;
        // A fraction that rounds up to 2 carries into the exponent's field.
        double units = round_whole(x * power_of_two(FractionBits - exponent), mode);
        long magnitude = ((exponent - lowest_exponent) << FractionBits) + long(__builtin_fabs(units));
        if (magnitude < infinity)
            return own_sign | magnitude;
        // Raises the processor's overflow flag, as narrowing a double to a float would.
        volatile float largest = __FLT_MAX__;
        largest = largest * 2;
        bool overflows = mode == rounding::rn || mode == (own_sign ? rounding::rd : rounding::ru);
        return own_sign | (overflows ? infinity : infinity - 1);
    }
};

} // namespace ww
