// What nvcc gives a kernel through the host's headers, and NVRTC lacks.
#define WW_TABLE __device__
#define WW_INFINITY (1.0f / 0.0f)
#define WW_NAN (0.0f / 0.0f)

// Integers and mixed types compute in double precision, as in <cmath>.
#define WW_PROMOTE_UNARY(name)                                                                     \
    template <class T, class = decltype(T() % 2)> __device__ double name(T x)                      \
    {                                                                                              \
        return name(double(x));                                                                    \
    }
#define WW_PROMOTE_BINARY(name)                                                                    \
    template <class A, class B, class = decltype(double(A() + B()))>                               \
    __device__ double name(A x, B y)                                                               \
    {                                                                                              \
        return name(double(x), double(y));                                                         \
    }
// clang-format off
WW_PROMOTE_UNARY(atan) WW_PROMOTE_UNARY(cbrt) WW_PROMOTE_UNARY(ceil) WW_PROMOTE_UNARY(cos)
WW_PROMOTE_UNARY(exp) WW_PROMOTE_UNARY(exp2) WW_PROMOTE_UNARY(fabs) WW_PROMOTE_UNARY(floor)
WW_PROMOTE_UNARY(log) WW_PROMOTE_UNARY(log10) WW_PROMOTE_UNARY(log2) WW_PROMOTE_UNARY(round)
WW_PROMOTE_UNARY(sin) WW_PROMOTE_UNARY(sqrt) WW_PROMOTE_UNARY(tan) WW_PROMOTE_UNARY(tanh)
WW_PROMOTE_UNARY(acos) WW_PROMOTE_UNARY(asin)
WW_PROMOTE_BINARY(atan2) WW_PROMOTE_BINARY(copysign) WW_PROMOTE_BINARY(fmax) WW_PROMOTE_BINARY(fmin)
WW_PROMOTE_BINARY(fmod) WW_PROMOTE_BINARY(hypot) WW_PROMOTE_BINARY(pow)
// clang-format on
