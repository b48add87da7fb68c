// CUDA's keywords and vector types for a host compiler.
#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __shared__ thread_local
#define __forceinline__ inline
#define __inline_hint__
#define __builtin_assume(...) ((void)0)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define WW_EXPORT __attribute__((visibility("default"), used))
#if __has_attribute(externally_visible)
#define WW_EXPORT_IF_USED __attribute__((visibility("default"), externally_visible))
#else
#define WW_EXPORT_IF_USED __attribute__((visibility("default")))
#endif
#define WW_TABLE WW_EXPORT
#define WW_INFINITY (__builtin_inff())
#define WW_NAN (__builtin_nanf(""))

// A whole program has these types from its headers.
#ifndef WW_PROGRAM
#define WW_VECTORS(name, T)                                                                        \
    struct name##1 { T x; };                                                                       \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                             \
    struct name##3 { T x, y, z; };                                                                 \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                  \
    inline name##1 make_##name##1(T x) { return {x}; }                                             \
    inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                     \
    inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                             \
    inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
WW_VECTORS(char, signed char)
WW_VECTORS(uchar, unsigned char)
WW_VECTORS(short, short)
WW_VECTORS(ushort, unsigned short)
WW_VECTORS(int, int)
WW_VECTORS(uint, unsigned)
WW_VECTORS(long, long)
WW_VECTORS(ulong, unsigned long)
WW_VECTORS(longlong, long long)
WW_VECTORS(ulonglong, unsigned long long)
WW_VECTORS(float, float)
WW_VECTORS(double, double)

// CUDA 13's names for the vectors of 32 bytes.
#define WW_ALIGNED_VECTOR(name, T, bytes)                                                          \
    struct alignas(bytes) name##4_##bytes##a { T x, y, z, w; };                                    \
    inline name##4_##bytes##a make_##name##4_##bytes##a(T x, T y, T z, T w) { return {x, y, z, w}; }
#define WW_ALIGNED_VECTORS(name, T) WW_ALIGNED_VECTOR(name, T, 16) WW_ALIGNED_VECTOR(name, T, 32)
WW_ALIGNED_VECTORS(long, long)
WW_ALIGNED_VECTORS(ulong, unsigned long)
WW_ALIGNED_VECTORS(longlong, long long)
WW_ALIGNED_VECTORS(ulonglong, unsigned long long)
WW_ALIGNED_VECTORS(double, double)

// A kernel may pass these around. It is refused only if it reads or writes through one.
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 index) : x(index.x), y(index.y), z(index.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
};
#endif

namespace ww {
// Whether `a` is the lesser. On a GPU, -0 is less than 0.
template <class T> constexpr bool precedes(T a, T b) { return a < b; }
constexpr bool precedes(float a, float b)
{
    return (a < b) | ((a == b) & (__builtin_copysignf(1, a) < 0));
}
constexpr bool precedes(double a, double b)
{
    return (a < b) | ((a == b) & (__builtin_copysign(1, a) < 0));
}
} // namespace ww

// Like CUDA's, these take mixed types and, as fminf does, prefer a number to a NaN.
template <class A, class B, class Common = decltype(A() + B())> constexpr Common min(A a, B b)
{
    return ww::precedes(Common(a), Common(b)) | (b != b) ? Common(a) : Common(b);
}
template <class A, class B, class Common = decltype(A() + B())> constexpr Common max(A a, B b)
{
    return ww::precedes(Common(b), Common(a)) | (b != b) ? Common(a) : Common(b);
}
