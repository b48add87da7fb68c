// The maths functions that CUDA adds to the standard ones.

// clang-format off
WW_UNARY(rsqrt, 1 / sqrt(x), 1 / sqrt(x))
WW_UNARY(rcbrt, 1 / cbrt(x), 1 / cbrt(x))
WW_UNARY(normcdf, float(erfc(x * -0.70710678118654752) / 2), erfc(x * -0.70710678118654752) / 2)

namespace ww {
// Reduced exactly to a quarter turn, so that whole and half turns give exact results.
static inline double sin_pi(double x, int quarter_turns)
{
    double quarters = rint(2 * fmod(x, 2.0));
    double angle = (fmod(x, 2.0) - quarters / 2) * 3.14159265358979323846;
    int quadrant = (to_integer<int>(quarters) + quarter_turns) & 3;
    return (quadrant & 1 ? cos(angle) : sin(angle)) * (quadrant & 2 ? -1 : 1);
}
} // namespace ww
WW_UNARY(sinpi, float(ww::sin_pi(x, 0)), ww::sin_pi(x, 0))
WW_UNARY(cospi, float(ww::sin_pi(x, 1)), ww::sin_pi(x, 1))

static inline void sincospif(float x, float *s, float *c) { *s = sinpi(x), *c = cospi(x); }
static inline void sincospi(float x, float *s, float *c) { *s = sinpi(x), *c = cospi(x); }
static inline void sincospi(double x, double *s, double *c) { *s = sinpi(x), *c = cospi(x); }

static inline unsigned umin(unsigned x, unsigned y) { return min(x, y); }
static inline unsigned umax(unsigned x, unsigned y) { return max(x, y); }
static inline long long llmin(long long x, long long y) { return min(x, y); }
static inline long long llmax(long long x, long long y) { return max(x, y); }
static inline uint64_t ullmin(uint64_t x, uint64_t y) { return min(x, y); }
static inline uint64_t ullmax(uint64_t x, uint64_t y) { return max(x, y); }
static inline int __isnanf(float x) { return isnan(x); }
static inline int __isinff(float x) { return isinf(x); }
static inline int __finitef(float x) { return isfinite(x); }

// The fast intrinsics are exact here, but keep the GPU's results outside their domains.
static inline float __expf(float x) { return exp(x); }
static inline float __exp10f(float x) { return exp10f(x); }
static inline float __logf(float x) { return log(x); }
static inline float __log2f(float x) { return log2(x); }
static inline float __log10f(float x) { return log10(x); }
static inline float __sinf(float x) { return sin(x); }
static inline float __cosf(float x) { return cos(x); }
static inline float __tanf(float x) { return tan(x); }
static inline float __tanhf(float x) { return tanh(x); }
static inline float __powf(float x, float y) { return float(exp2(y * log2(double(x)))); }
static inline void __sincosf(float x, float *s, float *c) { sincosf(x, s, c); }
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
