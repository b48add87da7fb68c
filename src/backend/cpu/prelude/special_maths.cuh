// Norms and inverse error functions, which the C library lacks.
namespace ww {

template <class T> static inline double length(int count, const T *values)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total = hypot(total, double(values[i]));
    return total;
}

static inline double length(double a, double b, double c, double d = 0)
{
    return hypot(hypot(a, b), hypot(c, d));
}

// exp(x^2) erfc(x). Where erfc nears underflow, its continued fraction takes over.
static inline double scaled_erfc(double x)
{
    if (!(x > 20)) {
        double square = x * x;
        return x < -27 ? __builtin_inf() : exp(square) * (1 + fma(x, x, -square)) * erfc(x);
    }
    double fraction = x;
    for (int term = 12; term > 0; term--)
        fraction = x + term / 2.0 / fraction;
    return 0.56418958354775629 / fraction;
}

// Newton's method, for |y| <= 1/2.
static inline double central_inverse_erf(double y)
{
    double x = y;
    for (int step = 0; step < 6 && y != 0; step++)
        x -= (erf(x) - y) * exp(x * x) * 0.88622692545275801;
    return x;
}

// In the tail, Newton's method works on the logarithm, which is concave.
static inline double inverse_erfc(double y)
{
    if (!(y > 0 && y < 2))
        return y == 0 ? __builtin_inf() : y == 2 ? -__builtin_inf() : __builtin_nan("");
    if (y >= 0.5 && y <= 1.5)
        return central_inverse_erf(1 - y);
    double logarithm = log(y < 1 ? y : 2 - y);
    double x = sqrt(-logarithm);
    for (int step = 0; step < 7; step++) {
        double scaled = scaled_erfc(x);
        x += (log(scaled) - x * x - logarithm) * scaled * 0.88622692545275801;
    }
    return y < 1 ? x : -x;
}

static inline double inverse_erf(double y)
{
    return fabs(y) <= 0.5 ? central_inverse_erf(y) : copysign(inverse_erfc(1 - fabs(y)), y);
}

} // namespace ww

#define WW_IN_DOUBLE(name, result)                                                                 \
    static inline double ww_##name(double x) { return result; }                                    \
    WW_UNARY(name, float(ww_##name(x)), ww_##name(x))
WW_IN_DOUBLE(erfinv, ww::inverse_erf(x))
WW_IN_DOUBLE(erfcinv, ww::inverse_erfc(x))
WW_IN_DOUBLE(erfcx, ww::scaled_erfc(x))
WW_IN_DOUBLE(normcdfinv, -1.4142135623730950 * ww::inverse_erfc(2 * x))
WW_BINARY(rhypot, float(1 / hypot(double(x), double(y))), 1 / hypot(x, y))

#define WW_NORMS(T, suffix)                                                                        \
    static inline T norm3d##suffix(T a, T b, T c) { return ww::length(a, b, c); }                  \
    static inline T rnorm3d##suffix(T a, T b, T c) { return 1 / ww::length(a, b, c); }             \
    static inline T norm4d##suffix(T a, T b, T c, T d) { return ww::length(a, b, c, d); }          \
    static inline T rnorm4d##suffix(T a, T b, T c, T d) { return 1 / ww::length(a, b, c, d); }     \
    static inline T norm##suffix(int count, const T *x) { return ww::length(count, x); }           \
    static inline T rnorm##suffix(int count, const T *x) { return 1 / ww::length(count, x); }
WW_NORMS(float, f)
WW_NORMS(double, )
