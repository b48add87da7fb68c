// The names of namespace std that device code uses, for both back ends.

// libcu++, which the larger toolkit headers bring, declares no maths in ::std.
namespace std {
using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::intptr_t, ::ptrdiff_t, ::size_t;
using ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t, ::uintptr_t;
using ::abs, ::acos, ::acosh, ::asin, ::asinh, ::atan, ::atan2, ::atanh, ::cbrt, ::ceil;
using ::copysign, ::cos, ::cosh, ::erf, ::erfc, ::exp, ::exp2, ::expm1, ::fabs, ::floor, ::fma;
using ::fmax, ::fmin, ::fmod, ::frexp, ::hypot, ::isfinite, ::isinf, ::isnan, ::ldexp, ::lgamma;
using ::log, ::log10, ::log1p, ::log2, ::max, ::min, ::pow, ::rint, ::round, ::signbit, ::sin;
using ::sinh, ::sqrt, ::tan, ::tanh, ::tgamma, ::trunc;
using ::cosf, ::expf, ::fabsf, ::fmaxf, ::fminf, ::logf, ::powf, ::sinf, ::sqrtf, ::tanhf;
using ::clock_t, ::memcpy, ::memset, ::printf;
} // namespace std

// So that `using namespace` needs no header.
namespace cooperative_groups {}
namespace cub {}
namespace nvcuda {}
