// The types of the standard headers, for both back ends. The 64-bit ones are `long long`, which
// CUDA's atomics take.
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
typedef int64_t intptr_t;
typedef uint64_t uintptr_t;
typedef long ssize_t;
typedef unsigned uint;
typedef unsigned short ushort;
typedef unsigned long ulong;

#ifndef NULL
#define NULL 0
#endif
#ifndef offsetof
#define offsetof(type, field) ((size_t) & ((type *)0)->field)
#endif
