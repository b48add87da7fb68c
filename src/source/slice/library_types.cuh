// The rarer types of headers that the front end drops, added only where one is used.
typedef unsigned char u_char, u_int8_t, uint_least8_t, uint_fast8_t;
typedef unsigned short u_short, u_int16_t, uint_least16_t;
typedef unsigned u_int, u_int32_t, uint_least32_t;
typedef unsigned long u_long;
typedef signed char int_least8_t, int_fast8_t;
typedef short int_least16_t;
typedef int int_least32_t;
// As wide as Linux makes them.
typedef int64_t int_least64_t, int_fast16_t, int_fast32_t, int_fast64_t, intmax_t;
typedef uint64_t u_int64_t, uint_least64_t, uint_fast16_t, uint_fast32_t, uint_fast64_t, uintmax_t;

// The driver's and cuFFT's.
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;
