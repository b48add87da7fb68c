// cuComplex.h.
typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

// Dividing in long double keeps the squares from overflowing.
#define WW_COMPLEX(Complex, T, suffix)                                                             \
    static inline Complex make_##Complex(T real, T imaginary) { return {real, imaginary}; }        \
    static inline T cuCreal##suffix(Complex a) { return a.x; }                                     \
    static inline T cuCimag##suffix(Complex a) { return a.y; }                                     \
    static inline T cuCabs##suffix(Complex a) { return hypot(a.x, a.y); }                          \
    static inline Complex cuConj##suffix(Complex a) { return {a.x, -a.y}; }                        \
    static inline Complex cuCadd##suffix(Complex a, Complex b) { return {a.x + b.x, a.y + b.y}; }  \
    static inline Complex cuCsub##suffix(Complex a, Complex b) { return {a.x - b.x, a.y - b.y}; }  \
    static inline Complex cuCmul##suffix(Complex a, Complex b)                                     \
    {                                                                                              \
        return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                                     \
    }                                                                                              \
    static inline Complex cuCfma##suffix(Complex a, Complex b, Complex c)                          \
    {                                                                                              \
        return cuCadd##suffix(cuCmul##suffix(a, b), c);                                            \
    }                                                                                              \
    static inline Complex cuCdiv##suffix(Complex a, Complex b)                                     \
    {                                                                                              \
        long double x = b.x, y = b.y, square = x * x + y * y;                                      \
        return {T((a.x * x + a.y * y) / square), T((a.y * x - a.x * y) / square)};                 \
    }
WW_COMPLEX(cuFloatComplex, float, f)
WW_COMPLEX(cuDoubleComplex, double, )

static inline cuComplex make_cuComplex(float real, float imaginary) { return {real, imaginary}; }
static inline cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex a) { return {a.x, a.y}; }
static inline cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex a)
{
    return {float(a.x), float(a.y)};
}
