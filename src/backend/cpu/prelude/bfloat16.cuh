// The names of bfloat16, for short_float.cuh.
#define WW_SHORT __nv_bfloat16
#define WW_PAIR __nv_bfloat162
#define WW_SHORT_RAW __nv_bfloat16_raw
#define WW_PAIR_RAW __nv_bfloat162_raw
#define WW_NAMED(before, after) before##bfloat16##after
#define WW_REPEATED __bfloat162bfloat162
#define WW_FRACTION_BITS 7

typedef struct __nv_bfloat16 nv_bfloat16;
typedef struct __nv_bfloat162 nv_bfloat162;
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
