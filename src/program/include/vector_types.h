/* CUDA's vector types, their make_ functions, and dim3. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

/* clang-format off */
#define WW_VECTOR(name, bytes, T, parameters, ...)                                                 \
    typedef struct __attribute__((aligned(bytes))) name { T __VA_ARGS__; } name;                   \
    static __inline__ __attribute__((unused)) name make_##name parameters                          \
    {                                                                                              \
        name made = {__VA_ARGS__};                                                                 \
        return made;                                                                               \
    }
#define WW_VECTOR_OF_FOUR(name, bytes, T) WW_VECTOR(name, bytes, T, (T x, T y, T z, T w), x, y, z, w)
#define WW_VECTOR_FAMILY(name, T)                                                                  \
    WW_VECTOR(name##1, sizeof(T), T, (T x), x)                                                     \
    WW_VECTOR(name##2, 2 * sizeof(T), T, (T x, T y), x, y)                                         \
    WW_VECTOR(name##3, sizeof(T), T, (T x, T y, T z), x, y, z)                                     \
    WW_VECTOR_OF_FOUR(name##4, sizeof(T) < 4 ? 4 * sizeof(T) : 16, T)
#define WW_WIDE_VECTOR_FAMILY(name, T)                                                             \
    WW_VECTOR_FAMILY(name, T)                                                                      \
    WW_VECTOR_OF_FOUR(name##4_16a, 16, T)                                                          \
    WW_VECTOR_OF_FOUR(name##4_32a, 32, T)

WW_VECTOR_FAMILY(char, signed char)
WW_VECTOR_FAMILY(uchar, unsigned char)
WW_VECTOR_FAMILY(short, short)
WW_VECTOR_FAMILY(ushort, unsigned short)
WW_VECTOR_FAMILY(int, int)
WW_VECTOR_FAMILY(uint, unsigned)
WW_VECTOR_FAMILY(float, float)
WW_WIDE_VECTOR_FAMILY(long, long)
WW_WIDE_VECTOR_FAMILY(ulong, unsigned long)
WW_WIDE_VECTOR_FAMILY(longlong, long long)
WW_WIDE_VECTOR_FAMILY(ulonglong, unsigned long long)
WW_WIDE_VECTOR_FAMILY(double, double)

#undef WW_VECTOR
#undef WW_VECTOR_OF_FOUR
#undef WW_VECTOR_FAMILY
#undef WW_WIDE_VECTOR_FAMILY

typedef struct dim3 {
    unsigned x, y, z;
#ifdef __cplusplus
    constexpr dim3(unsigned vx = 1, unsigned vy = 1, unsigned vz = 1) : x(vx), y(vy), z(vz) {}
    constexpr dim3(uint3 index) : x(index.x), y(index.y), z(index.z) {}
    constexpr operator uint3() const { return {x, y, z}; }
#endif
} dim3;
/* clang-format on */

#endif
