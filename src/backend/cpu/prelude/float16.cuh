// The names of IEEE half precision, for short_float.cuh.
#define WW_SHORT __half
#define WW_PAIR __half2
#define WW_SHORT_RAW __half_raw
#define WW_PAIR_RAW __half2_raw
#define WW_NAMED(before, after) before##half##after
#define WW_REPEATED __half2half2
#define WW_FRACTION_BITS 10

typedef struct __half half, __nv_half, nv_half;
typedef struct __half2 half2, __nv_half2, nv_half2;
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
