// Fits the prelude to the real standard headers, in both passes over a whole program.
#undef assert
#undef memcpy
#undef memset

// Beside `using namespace std`, these still prefer a number to a NaN.
static constexpr float min(float a, float b) { return min<float, float, float>(a, b); }
static constexpr float max(float a, float b) { return max<float, float, float>(a, b); }
static constexpr double min(double a, double b) { return min<double, double, double>(a, b); }
static constexpr double max(double a, double b) { return max<double, double, double>(a, b); }
static inline void sincos(float x, float *s, float *c) { sincosf(x, s, c); }

// Device code's calls of the C library are changed to these.
static inline clock_t ww_clock() { return clock64(); }
[[noreturn]] static inline void ww_fail_assertion(const char *condition, const char *file,
                                                  unsigned line, const char *)
{
    ww::fail_assertion(file, line, condition);
}

#ifdef WW_INSTRUMENTED
// No hook sees the C library write a result, so these pass it on.
static inline void ww_sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }
static inline void ww_sincos(float x, float *s, float *c) { ww_sincosf(x, s, c); }
static inline void ww_sincos(double x, double *s, double *c) { *s = sin(x), *c = cos(x); }
template <class T> static inline auto ww_frexp(T x, int *exponent)
{
    int own;
    auto result = std::frexp(x, &own);
    return *exponent = own, result;
}
template <class X, class T> static inline T ww_modf(X x, T *whole)
{
    T own, result = std::modf(T(x), &own);
    return *whole = own, result;
}
template <class X, class Y> static inline auto ww_remquo(X x, Y y, int *quotient)
{
    int own;
    auto result = std::remquo(x, y, &own);
    return *quotient = own, result;
}
#endif

namespace std {
using ::ceilf, ::cosf, ::expf, ::fabsf, ::floorf, ::logf, ::powf, ::sinf, ::sqrtf, ::tanhf;
using ::ww_clock;
#ifdef WW_INSTRUMENTED
using ::__tsan_memcpy, ::__tsan_memset, ::ww_frexp, ::ww_modf, ::ww_remquo;
#endif
} // namespace std

namespace ww {

// Stands for what the device may not run. It is never defined, so a kernel that reaches it is
// refused, and the compiler drops the code that follows it.
template <int Refusal> [[noreturn]] void refused() noexcept;

// A function's type has no `restrict` on its parameters, but within a template g++ would keep it.
template <class T> struct unrestricted {
    typedef T type;
};
template <class T> struct unrestricted<T *__restrict> : unrestricted<T *> {};
template <class T> struct unrestricted<T *const __restrict> : unrestricted<T *> {};
template <class T> struct unrestricted<T &__restrict> : unrestricted<T &> {};

// The name of this type is a kernel's key. `Facts` is a class that is local to the kernel.
template <unsigned long Unit, class Facts> struct instance {};
template <unsigned long Unit, class Facts> const char *key_of()
{
    return typeid(instance<Unit, Facts>).name();
}

} // namespace ww
